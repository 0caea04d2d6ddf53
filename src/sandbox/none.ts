import treeKill from 'tree-kill';
import { type Backend, GUARANTEES, locateInPlace, type Probed, type Supervision } from './backend.js';
import { findProgram } from './find-program.js';
import { followDescendants, killProcess, waitUntilDead } from './processes.js';

/** A plain child process. It is chosen only by name. */
export function probeNone(): Promise<Probed> {
  const backend: Backend = {
    name: 'none',
    unenforced: [...GUARANTEES],
    programs: [],
    facilities: { unixSockets: true, sharedMemory: true },
    locate: locateInPlace,
    wrap: (_, [file = '', ...args], env) => ({ file, args, env, follow: followPlainProcess }),
  };
  return Promise.resolve({ backend });
}

/** Ends what can be found of a process's tree. A child that left both the tree and the group is missed. */
export function followPlainProcess(pid: number): Supervision {
  const listDescendants = followDescendants(pid);
  let last: number[] = [];
  return {
    listProcesses: () => [pid, ...(last = listDescendants())].map((each) => `/proc/${each}`),
    kill: () => {
      // tree-kill runs `ps` or `pgrep`, and would bring the host down if that were missing.
      if (process.platform === 'linux' || !findProgram('pgrep'))
        for (const each of [...listDescendants(), -pid]) killProcess(each);
      else treeKill(pid, 'SIGKILL', () => undefined);
    },
    settle: async () => {
      const left = last.length > 0 ? listDescendants() : [];
      for (const each of [-pid, ...left]) killProcess(each);
      for (const each of left) await waitUntilDead(each);
    },
  };
}
