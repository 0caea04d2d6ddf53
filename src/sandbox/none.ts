import treeKill from 'tree-kill';
import { findProgram } from '../files/find-program.js';
import { type Backend, GUARANTEES, locateInPlace, type Probed, type Supervision } from './backend.js';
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
    tree: { kind: 'plain', root: pid },
    observe: () => void (last = listDescendants()),
    killRest: () => {
      try {
        last = listDescendants();
      } catch {
        return; // With no descriptor to spare, the group is all that can be reached.
      }
      // tree-kill would bring the host down if its program were missing.
      if (findProgram(process.platform === 'darwin' ? 'pgrep' : 'ps')) treeKill(pid, 'SIGKILL', () => undefined);
    },
    waitForRest: async () => {
      const left = last.length > 0 ? listDescendants() : [];
      for (const each of [-pid, ...left]) killProcess(each);
      for (const each of left) await waitUntilDead(each);
    },
  };
}
