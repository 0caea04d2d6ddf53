import fs from 'node:fs';
import { runHelper } from '../../base/run-helper.js';
import { isProgram } from '../../files/find-program.js';
import { LANDLOCK_LAUNCHER } from '../../generated/landlock-launcher.js';
import { type Backend, locateInPlace, type Policy, type Probed, type ProbeSite, type Supervision } from '../backend.js';
import { proveGuards } from '../probe/prove-guards.js';
import { followDescendants, killProcess, readProc, waitUntilDead } from '../processes.js';
import type { RuntimeFolder } from '../runtime-folder.js';
import { ASK_LISTENER, ASK_TRACER } from '../seccomp/bpf.js';
import { buildLandlockFilter, SINCE, SUPERVISED } from '../seccomp/landlock-filter.js';
import { AUDIT_ARCHITECTURE, numberOf } from '../seccomp/syscalls.js';
import { findVisiblePaths, splitAround } from '../visible-paths.js';

const DEVICES = ['null', 'zero', 'full', 'random', 'urandom'].map((name) => `/dev/${name}`);
/** The rest of /proc would show the command lines of the host's processes. */
const PROC = ['self', 'cpuinfo', 'meminfo', 'stat', 'loadavg', 'uptime', 'version'].map((name) => `/proc/${name}`);
/** joblib reads its share of the processors from whichever of these exist. */
const QUOTAS = ['cpu.max', 'cpu/cpu.cfs_quota_us', 'cpu/cpu.cfs_period_us'].map((name) => `/sys/fs/cgroup/${name}`);

/** Landlock and seccomp, set by a launcher in Python. It needs no privilege and no namespace. */
export async function probeLandlock(site: ProbeSite): Promise<Probed> {
  if (process.platform !== 'linux' || !AUDIT_ARCHITECTURE)
    return { advice: 'landlock needs Linux on x86-64 or arm64.' };
  let advice = 'The landlock backend needs python3. Install it: "apt-get install python3" or "apk add python3".';
  for (const find of [
    () => Promise.resolve({ executable: '/usr/bin/python3' }),
    () => site.findInterpreter('python'),
  ]) {
    const python = (await find())?.executable;
    if (!python || !isProgram(python)) continue;
    const abi = await askAbi(python, site.runtime);
    const backend = typeof abi === 'number' ? createBackend(python, abi) : undefined;
    const failure = backend ? await proveGuards(backend, site, explainFailure) : explainFailure(String(abi));
    if (backend && failure === undefined) return { backend };
    advice = failure ?? advice;
  }
  return { advice };
}

function explainFailure(problem: string): string {
  const cure = problem.includes('seccomp listener')
    ? 'Allow ptrace, or install bubblewrap. In WSL 2 the listener is that of networkingMode=mirrored.'
    : 'It needs Linux 5.13 or later with "landlock" in the lsm= boot option, python3 with ctypes, and in a container Docker 23 or later.';
  return `Landlock cannot be used here (${problem}). ${cure}`;
}

/** No variable, user folder or `.pth` file has a say in what the launcher imports. */
function listLauncherArgs(runtime: RuntimeFolder): string[] {
  runtime.install(LANDLOCK_LAUNCHER);
  return ['-I', '-S', '-B', `${runtime.folder}/launcher/main.py`];
}

async function askAbi(python: string, runtime: RuntimeFolder): Promise<number | string> {
  const { stdout, failure } = await runHelper(python, listLauncherArgs(runtime));
  if (failure) return failure.slice(failure.lastIndexOf('\n') + 1);
  // For trying out what stands in on an older kernel. No guarantee depends on it.
  const forced = Math.floor(Number(process.env.INLINE_TOOL_LANDLOCK_ABI));
  return Math.min(Number(stdout), forced >= 1 ? forced : Infinity);
}

function createBackend(python: string, abi: number): Backend {
  const filters = new Map<boolean, Record<string, Buffer>>();
  const nameFilter = (way: string, network: boolean): string => `landlock-${way}-${network ? 'open' : 'closed'}.bpf`;
  const buildFilters = (network: boolean): Record<string, Buffer> => ({
    [nameFilter('traced', network)]: buildLandlockFilter({ abi, network, ask: ASK_TRACER }),
    [nameFilter('listened', network)]: buildLandlockFilter({ abi, network, ask: ASK_LISTENER }),
  });
  return {
    name: 'landlock',
    unenforced: [],
    refusal: 'EACCES',
    foreignMountAdvice:
      "If it was only being read, Landlock's rules do not hold on its file system: move it to a local one, in Docker to a volume.",
    programs: [fs.realpathSync(python)],
    facilities: { unixSockets: abi >= SINCE.unixSockets, sharedMemory: false, supervisor: true },
    followsRenames: true,
    announcesLinks: true,
    locate: locateInPlace,
    wrap: (policy, argv, env) => {
      const { runtime, folder, network } = policy;
      if (!filters.has(network)) filters.set(network, buildFilters(network));
      runtime.install(filters.get(network) ?? {});
      const orders = [
        ...listRules(policy),
        `abi ${abi}`,
        ...['traced', 'listened'].map((way) => `${way} ${runtime.folder}/${nameFilter(way, network)}`),
        ...['seccomp' as const, ...SUPERVISED].map((name) => `call ${name}=${numberOf(name) ?? -1}`),
        ...Object.entries(env).map(([name, value]) => `env ${name}=${value}`),
        ...argv.map((arg) => `argv ${arg}`),
      ];
      fs.writeFileSync(`${folder}/orders`, orders.join('\0'));
      return {
        file: python,
        args: [...listLauncherArgs(runtime), `${folder}/orders`],
        env: {},
        follow: supervise,
      };
    },
  };
}

function listRules(policy: Policy): string[] {
  const { workingDir, job, scratch, runtime } = locateInPlace(policy);
  const { roots, holes } = findVisiblePaths(policy);
  const isWritable = policy.view.kind === 'bind' && policy.view.writable;
  return [
    ...[...splitAround(roots, holes), ...PROC, ...QUOTAS, job, runtime, workingDir].map((path) => `read ${path}`),
    ...[scratch, ...(isWritable ? [workingDir] : [])].map((path) => `write ${path}`),
    ...DEVICES.map((path) => `device ${path}`),
  ];
}

/** No tool can reach the supervisor. If someone else kills it, a traced cell dies with it, and of any other what was seen. */
function supervise(supervisor: number): Supervision {
  const listDescendants = followDescendants(supervisor);
  let isTraced: boolean | undefined;
  let last: number[] = [];
  return {
    tree: { kind: 'supervised', root: supervisor },
    observe: () => {
      if (isTraced) return;
      last = listDescendants();
      isTraced ??= last.some((pid) => readProc(`/proc/${pid}/status`)?.includes(`TracerPid:\t${supervisor}\n`));
    },
    waitForRest: async () => {
      for (const pid of last.length > 0 && !isTraced ? listDescendants() : []) {
        killProcess(pid);
        await waitUntilDead(pid);
      }
    },
  };
}
