import { type Change, isTooDeep } from '../../files/change-set.js';
import { type Entry, isDirectory, isSameInode, isSameVersion } from '../../files/entry.js';
import { childOf, parentOf } from '../../files/paths.js';
import { createFinder, type Tree, walk } from '../../files/tree.js';

interface Layers {
  base: Tree;
  upper: Tree;
  merged: Tree;
}

/** Reads what a call did from its overlay, looking at the directory only where the upper folder has something. */
export async function readOverlay(
  layers: Layers,
  since: number,
  sighted: Map<string, Entry | undefined>,
): Promise<Change[]> {
  const { base, upper, merged } = layers;
  const find = createFinder(base);
  const changes: Change[] = [];
  const isRecent = (entry: Entry | undefined): boolean => entry !== undefined && entry.ctimeMs >= since;

  // Moving a folder touches it and its new parent, and leaves all that it holds looking old.
  const arrivals = new Set<string>();
  const mayHaveArrived = (path: string, folder: Entry): boolean =>
    isRecent(folder) && folder.birthtimeMs < since && isRecent(find(parentOf(path)));
  const isForeign = (path: string, before: Entry): boolean => isRecent(before) || arrivals.has(parentOf(path));
  const noteDeleted = (path: string, before: Entry): true => {
    if (isDirectory(before) && (arrivals.has(parentOf(path)) || mayHaveArrived(path, before))) arrivals.add(path);
    changes.push({ path, before, stale: !isDirectory(before) && isForeign(path, before) });
    return true;
  };

  // Nothing lists the directory before the call, so whether someone else got there too is read from what traces the
  // kernel leaves. `docs/changes.md` names the cases that leave none.
  const isStale = (path: string, before: Entry | undefined, written: Entry): boolean => {
    const earlier = sighted.get(path);
    if (earlier && !(before && (isDirectory(earlier) ? isSameInode : isSameVersion)(earlier, before))) return true;
    if (before && !isDirectory(before)) return isForeign(path, before);
    if (before) return isRecent(before) && isDirectory(written) && before.mode !== written.mode;
    // Making a name moves its folder's time; copying one up from below does not. So this one was there, and is gone.
    return isRecent(find(parentOf(path))) && written.birthtimeMs > (upper.stat(parentOf(path))?.mtimeMs ?? Infinity);
  };

  await walk(upper, '', async (path, written) => {
    const before = find(path);
    const after = written.type === 'special' && !merged.stat(path) ? undefined : written;
    if (!before && !after) return false;
    const source = after?.type === 'file' ? upper.locate(path) : undefined;
    changes.push({ path, before, after, source, stale: isStale(path, before, written) });
    if (!before || !isDirectory(before)) return !isTooDeep({ path, before });
    // A folder that another call made meanwhile is not one that this call emptied.
    const hidden = isDirectory(after) && before.birthtimeMs < since ? listHidden(layers, path) : [];
    // A new name in a folder moves both of its times. That is everyday, so it is suspect only where the folder is emptied.
    const isSuspect = before.ctimeMs > before.mtimeMs || !isDirectory(after) || hidden.length > 0;
    if (arrivals.has(parentOf(path)) || (isSuspect && mayHaveArrived(path, before))) arrivals.add(path);
    if (!isDirectory(after)) await walk(base, path, noteDeleted);
    for (const child of hidden) {
      const entry = base.stat(child);
      if (entry) noteDeleted(child, entry);
      if (isDirectory(entry)) await walk(base, child, noteDeleted);
    }
    return true;
  });
  return changes;
}

/** A folder that was removed and made again hides all that it held. The mark is an attribute that Node cannot read. */
function listHidden({ base, upper, merged }: Layers, folder: string): string[] {
  const written = new Set(upper.list(folder));
  const listBelow = (max?: number): string[] =>
    base.list(folder, max).flatMap((name) => (written.has(name) ? [] : [childOf(folder, name)]));
  const isShown = (path: string): boolean => merged.stat(path) !== undefined;
  if (
    listBelow(written.size + 1)
      .slice(0, 1)
      .every(isShown)
  )
    return [];
  const below = listBelow();
  return below.some(isShown) ? [] : below;
}
