import { AnchoredTree } from '../files/anchored-tree.js';
import { isTooDeep } from '../files/change-set.js';
import { walk } from '../files/tree.js';

/** File times run on a coarser clock than `Date.now()`. */
const CLOCK_LAG_MS = 10;

/** Removes the files that a session has written to its scratch space since a time. Returns whether there were any. */
export async function clearScratch(folder: string, sinceMs: number): Promise<boolean> {
  using tree = new AnchoredTree(folder);
  const doomed: string[] = [];
  await walk(tree, '', (path, entry) => {
    // Bash's variables.
    if (/^state\/bash(\.[01])?$/.test(path) && entry.type === 'file') return false;
    const isDoomed = isTooDeep({ path }) || (entry.type === 'file' && entry.ctimeMs >= sinceMs - CLOCK_LAG_MS);
    if (isDoomed) doomed.push(path);
    return !isDoomed;
  });
  for (const path of doomed) await tree.remove(path);
  return doomed.length > 0;
}
