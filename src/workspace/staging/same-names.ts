import { isDirectory } from '../../files/entry.js';
import { createPace } from '../../files/pace.js';
import { parentOf } from '../../files/paths.js';
import type { Tree } from '../../files/tree.js';
import type { MirrorIndex } from './mirror-index.js';

/** Whether a copy still has the names of its index. Costs a look at each folder, whose time moves when a name in it comes or goes. */
export async function hasSameNames(copy: Tree, index: MirrorIndex, sinceMs: number): Promise<boolean> {
  const pace = createPace();
  const unmet = new Map<string, Set<string>>();
  const visit = (folder: string): boolean => {
    const entry = copy.stat(folder);
    if (entry?.type !== 'directory') return false;
    if (entry.ctimeMs >= sinceMs) unmet.set(folder, new Set(copy.list(folder)));
    return true;
  };
  if (!visit('')) return false;
  for (const [path, pair] of index.pairs) {
    if (unmet.get(parentOf(path))?.delete(path.slice(path.lastIndexOf('/') + 1)) === false) return false;
    if (!isDirectory(pair.copy)) continue;
    if (!visit(path)) return false;
    await pace();
  }
  return [...unmet.values()].every((names) => names.size === 0);
}
