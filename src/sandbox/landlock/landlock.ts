import fs from 'node:fs';
import { isInside } from '../../files/paths.js';
import { type Backend, locateInPlace, type Probed, type ProbeSite, type Supervision } from '../backend.js';
import { type Footing, probeThroughParent } from '../parent/probe.js';
import { followDescendants, killProcess, readProc, waitUntilDead } from '../processes.js';
import { cacheFilters } from '../seccomp/cache-filters.js';
import { buildLandlockFilter, type LandlockTerms } from '../seccomp/landlock-filter.js';
import { findVisiblePaths, splitAround } from '../visible-paths.js';
import { SINCE } from './abi.js';

const DEVICES = ['null', 'zero', 'full', 'random', 'urandom', 'ptmx', 'tty'].map((name) => `/dev/${name}`);
/** What libraries ask about the machine. The rest of /proc would show the command lines of the host's processes. */
const MACHINE = [
  ...['self', 'cpuinfo', 'meminfo', 'stat', 'loadavg', 'uptime', 'version', 'vmstat'].map((name) => `/proc/${name}`),
  ...['cpu', 'node'].map((name) => `/sys/devices/system/${name}`),
  ...['cpu.max', 'cpu/cpu.cfs_quota_us', 'cpu/cpu.cfs_period_us'].map((name) => `/sys/fs/cgroup/${name}`),
];

/** Landlock and seccomp, which a fork of the parent sets on itself. It needs no privilege and no namespace. */
export function probeLandlock(site: ProbeSite): Promise<Probed> {
  const create = (footing: Footing): Backend | string =>
    footing.abi > 0 ? createBackend(footing) : 'this kernel does not offer it';
  return probeThroughParent('landlock', site, create, explainFailure);
}

function explainFailure(problem: string): string {
  const cure = problem.includes('seccomp listener')
    ? 'Allow ptrace, or install bubblewrap. In WSL 2 the listener is that of networkingMode=mirrored.'
    : 'It needs Linux 5.13 or later with "landlock" in the lsm= boot option, python3 with ctypes, and in a container Docker 23 or later.';
  return `Landlock cannot be used here (${problem}). ${cure}`;
}

function createBackend({ python, abi, canRelay }: Footing): Backend {
  const getFilters = cacheFilters((terms: LandlockTerms) => ({
    listened: buildLandlockFilter(terms, 'listens'),
    traced: buildLandlockFilter(terms, 'traces'),
  }));
  return {
    name: 'landlock',
    unenforced: [],
    refusal: 'EACCES',
    foreignMountAdvice:
      "If it was only being read, Landlock's rules do not hold on its file system: move it to a local one, in Docker to a volume.",
    programs: [fs.realpathSync(python)],
    facilities: { unixSockets: abi >= SINCE.unixSockets, sharedMemory: false, supervisor: true },
    forks: { sealsProgram: false },
    followsRenames: true,
    announcesLinks: true,
    holdsSessions: true,
    doorways: 'on-host',
    locate: locateInPlace,
    wrap: (policy, argv, env) => {
      const { network, view } = policy;
      const { workingDir, job, scratch, runtime } = locateInPlace(policy);
      const { roots, holes } = findVisiblePaths(policy);
      const write = [scratch, ...(view.kind === 'bind' && view.writable ? [workingDir] : [])];
      const read = [...splitAround(roots, holes), ...MACHINE, job, runtime, workingDir];
      const seesTerminals = read.some((path) => isInside('/dev', path) || isInside(path, '/dev'));
      // Where Landlock judges Unix sockets their `connect` goes ahead, and must not be able to turn into a TCP one.
      const closesTcp = !network && abi >= SINCE.unixSockets;
      const orders = {
        landlock: { abi, read, write, connect: write, devices: DEVICES, closesTcp },
        filters: getFilters({ abi, network, canRelay, seesTerminals }),
        ownsNetwork: false,
        sharesLoopback: !network,
        hostsDoorway: policy.doorway?.port,
      };
      return { python, namespaces: 0, orders, argv, env, follow: supervise };
    },
  };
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
