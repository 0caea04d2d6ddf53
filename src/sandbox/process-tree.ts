import { followDescendants, killProcess, listIds } from './processes.js';

/** A cell's processes, as plain data that any thread of the host can act on. */
export interface ProcessTree {
  /** What `root` is: the first process of a PID namespace, a supervisor that ends the rest, or the tool itself. */
  kind: 'namespace' | 'supervised' | 'plain';
  root: number;
}

/** Returns the function that lists the `/proc` folders of the tool's processes. */
export function followTree({ kind, root }: ProcessTree, mayHaveWrapped = false): () => string[] {
  const proc = `/proc/${root}/root/proc`;
  if (kind === 'namespace') return () => listIds(proc).flatMap((pid) => (pid === 1 ? [] : [`${proc}/${pid}`]));
  const listDescendants = followDescendants(root, mayHaveWrapped);
  return () => [...(kind === 'plain' ? [root] : []), ...listDescendants()].map((pid) => `/proc/${pid}`);
}

/** The process that the host started then ends as if by SIGKILL. */
export function killTree({ kind, root }: ProcessTree): void {
  killProcess(kind === 'plain' ? -root : root, kind === 'supervised' ? 'SIGTERM' : 'SIGKILL');
}
