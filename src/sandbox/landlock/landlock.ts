import fs from 'node:fs';
import { LANDLOCK_LAUNCHER } from '../../generated/landlock-launcher.js';
import { type Backend, locateInPlace, type Policy, type Probed, type ProbeSite, type Supervision } from '../backend.js';
import { isProgram } from '../find-program.js';
import { tryCell } from '../launch.js';
import { followDescendants, killProcess, waitUntilDead } from '../processes.js';
import type { Runtime } from '../runtime.js';
import { buildLandlockFilter, SUPERVISED } from '../seccomp/filters.js';
import { AUDIT_ARCHITECTURE, numberOf } from '../seccomp/syscalls.js';
import { findVisiblePaths, splitAround } from '../visible-paths.js';
import { runHelper } from '../run-helper.js';

/** The first version of Landlock's ABI that governs each. */
const SINCE = { truncation: 3, signals: 6, unixSockets: 9 };
const DEVICES = ['null', 'zero', 'full', 'random', 'urandom'].map((name) => `/dev/${name}`);
/** The rest of /proc would show the command lines of the host's processes. */
const PROC = ['self', 'cpuinfo', 'meminfo', 'stat', 'loadavg', 'uptime', 'version'].map((name) => `/proc/${name}`);

/** Landlock and seccomp, set by a launcher in Python. It needs no privilege and no namespace. */
export async function probeLandlock(site: ProbeSite): Promise<Probed> {
  if (process.platform !== 'linux' || !AUDIT_ARCHITECTURE)
    return { advice: 'landlock needs Linux on x86-64 or arm64.' };
  let advice = 'The landlock backend needs python3. Install it: "apt-get install python3" or "apk add python3".';
  for (const find of [() => Promise.resolve('/usr/bin/python3'), () => site.findPython()]) {
    const python = await find();
    if (!python || !isProgram(python)) continue;
    const abi = await askAbi(python, site.runtime);
    const backend = typeof abi === 'number' ? createBackend(python, abi) : undefined;
    const problem = backend ? await tryCell(backend, site.runtime) : abi;
    if (backend && !problem) {
      const isOld = backend.unenforced.length > 0;
      return {
        backend,
        advice: isOld ? 'Landlock confines signals from Linux 6.12. Upgrade, or use bubblewrap.' : undefined,
      };
    }
    advice = `Landlock cannot be used here (${problem}). It needs Linux 5.13 or later with "landlock" in the lsm= boot option, python3 with ctypes, and in a container Docker 23 or later.`;
  }
  return { advice };
}

/** No variable, user folder or `.pth` file has a say in what the launcher imports. */
function listLauncherArgs(runtime: Runtime): string[] {
  runtime.install(LANDLOCK_LAUNCHER);
  return ['-I', '-S', '-B', `${runtime.folder}/launcher/main.py`];
}

async function askAbi(python: string, runtime: Runtime): Promise<number | string> {
  const { failed, stdout, stderr, shortMessage } = await runHelper(python, listLauncherArgs(runtime));
  return failed ? (stderr.split('\n').at(-1) ?? '') || (shortMessage ?? '') : Number(stdout);
}

function createBackend(python: string, abi: number): Backend {
  const unixSockets = abi >= SINCE.unixSockets;
  const build = (network: boolean): Buffer =>
    buildLandlockFilter({ network, unixSockets, truncation: abi >= SINCE.truncation });
  const filters = { 'landlock-open.bpf': build(true), 'landlock-closed.bpf': build(false) };
  return {
    name: 'landlock',
    // A tool that can signal its supervisor can end it, and then outlive the call.
    unenforced: abi >= SINCE.signals ? [] : ['signals', 'cleanup'],
    programs: [fs.realpathSync(python)],
    facilities: { unixSockets, sharedMemory: false },
    locate: locateInPlace,
    wrap: (policy, argv, env) => {
      const { runtime, folder, network } = policy;
      runtime.install(filters);
      const orders = [
        ...listRules(policy),
        `filter ${runtime.folder}/landlock-${network ? 'open' : 'closed'}.bpf`,
        ...['seccomp' as const, ...SUPERVISED].map((name) => `call ${name}=${numberOf(name) ?? -1}`),
        ...Object.entries(env).map(([name, value]) => `env ${name}=${value}`),
        ...argv.map((arg) => `argv ${arg}`),
      ];
      fs.writeFileSync(`${folder}/orders`, orders.join('\0'));
      return {
        file: python,
        args: [...listLauncherArgs(runtime), `${folder}/orders`],
        env: {},
        follow: (pid) => supervise(pid, abi < SINCE.signals),
      };
    },
  };
}

function listRules(policy: Policy): string[] {
  const { workingDir, job, scratch, runtime } = locateInPlace(policy);
  const { roots, holes } = findVisiblePaths(policy);
  const isWritable = policy.view.kind === 'bind' && policy.view.writable;
  return [
    ...[...splitAround(roots, holes), ...PROC, job, runtime, workingDir].map((path) => `read ${path}`),
    ...[scratch, ...(isWritable ? [workingDir] : [])].map((path) => `write ${path}`),
    ...DEVICES.map((path) => `device ${path}`),
  ];
}

function supervise(supervisor: number, areSignalsOpen: boolean): Supervision {
  const listDescendants = followDescendants(supervisor);
  let last: number[] = [];
  return {
    listProcesses: () => (last = listDescendants()).map((pid) => `/proc/${pid}`),
    // The supervisor ends the cell when the host's end of the orders closes, which the caller sees to. Where signals
    // are not confined, the tool may have stopped it.
    kill: () => {
      if (areSignalsOpen) for (const pid of [...(last = listDescendants()), supervisor]) killProcess(pid);
    },
    // It leaves something only if it was killed itself.
    settle: async () => {
      for (const pid of last.length > 0 ? listDescendants() : []) {
        killProcess(pid);
        await waitUntilDead(pid);
      }
    },
  };
}
