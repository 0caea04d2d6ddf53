import fs from 'node:fs';
import { findUtility } from '../../files/find-program.js';
import { isInside } from '../../files/paths.js';
import type { Backend, Probed, ProbeSite, Supervision } from '../backend.js';
import { SINCE } from '../landlock/abi.js';
import { locateMounted, type Mount, planMounts } from '../mount-plan.js';
import { type Footing, probeThroughParent } from '../parent/probe.js';
import { tryCell } from '../probe/trial-cell.js';
import { waitUntilDead } from '../processes.js';
import { cacheFilters } from '../seccomp/cache-filters.js';
import { buildNamespacesFilter, type NamespacesTerms } from '../seccomp/namespaces-filter.js';
import { findNamespaceObstacle } from './obstacle.js';

/** Flags of `clone`: cgroup, host name, IPC, user and PID. The mounts come with the orders, or they could be stale. */
const NAMESPACES = 0x02000000 | 0x04000000 | 0x08000000 | 0x10000000 | 0x20000000;
const NETWORK = 0x40000000;

/** The mounts of bubblewrap, made by a fork of the parent, with Landlock on top where the kernel has it. */
export function probeNamespaces(site: ProbeSite): Promise<Probed> {
  return probeThroughParent('namespaces', site, createBackend, explainFailure);
}

function explainFailure(problem: string): string {
  const cure = {
    apparmor:
      'AppArmor keeps user namespaces from Python. The landlock backend needs none, and bubblewrap can be given a profile.',
    container: "A container's defaults allow no user namespaces. The landlock backend needs none.",
    kernel: 'It needs Linux 5.12 or later, with user namespaces: "sudo sysctl user.max_user_namespaces=15000".',
  }[findNamespaceObstacle()];
  return `The namespaces backend cannot start a sandbox here (${problem}). ${cure}`;
}

function createBackend({ python, abi: offered, canRelay }: Footing): Backend {
  // The first version refuses every move between folders, and the mounts are a guard by themselves.
  const abi = offered < SINCE.moves ? 0 : offered;
  const getFilters = cacheFilters((terms: NamespacesTerms) => ({
    listened: buildNamespacesFilter(terms, 'listens'),
    alone: buildNamespacesFilter(terms, 'absent'),
  }));
  const mknod = findUtility('mknod');
  const backend: Backend = {
    name: 'namespaces',
    unenforced: [],
    refusal: 'EROFS',
    programs: [fs.realpathSync(python)],
    facilities: { unixSockets: canRelay, sharedMemory: true, supervisor: true },
    forks: { sealsProgram: true },
    capsProcesses: true,
    holdsSessions: true,
    doorways: 'in-cell',
    supportOverlays: (runtime) => ({
      mknod,
      tryMount: async (view) => (await tryCell(backend, runtime, { view })).problem,
    }),
    locate: locateMounted,
    wrap: (policy, argv, env) => {
      const { network, maxProcesses = 0, sandboxDir, doorway } = policy;
      const mounts = planMounts(policy);
      const hasOverlay = mounts.some((mount) => mount.kind === 'overlay' && mount.upper);
      const orders = {
        mounts,
        maxProcesses,
        landlock: { abi, ...listRules(mounts) },
        filters: getFilters({ abi, canRelay, hasOverlay, capsProcesses: maxProcesses > 0 }),
        ownsNetwork: !network,
        sharesLoopback: false,
        ownDoorway: doorway?.port,
      };
      const follow = (init: number): Supervision => ({
        mounted: `/proc/${init}/root${sandboxDir}`,
        tree: { kind: 'namespace', root: init },
        waitForRest: () => waitUntilDead(init),
      });
      const takeListener = doorway?.adopt.bind(doorway);
      return { python, namespaces: NAMESPACES | (network ? 0 : NETWORK), orders, takeListener, argv, env, follow };
    },
  };
  return backend;
}

/**
 * The mounts decide what can be read. A rule covers all that lies below its folder, under each of that folder's names,
 * so no socket can be reached in /tmp or /dev/shm if either leads to files of the host's.
 */
function listRules(mounts: Mount[]): object {
  const writable = mounts.filter((mount) => mount.kind === 'write' || (mount.kind === 'overlay' && mount.upper));
  const folderOf = (mount: Mount): string => (mount.kind === 'write' ? mount.source : mount.at);
  const leadsOut = ({ at }: Mount): boolean => mounts.some((inner) => inner.kind === 'read' && isInside(inner.at, at));
  const closed = new Set(writable.filter(leadsOut).map(folderOf));
  return {
    read: ['/', '/proc/self/exe'],
    write: writable.map(({ at }) => at),
    connect: writable.filter((mount) => !closed.has(folderOf(mount))).map(({ at }) => at),
    devices: ['/dev'],
    closesTcp: false,
  };
}
