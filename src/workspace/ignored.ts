import { basename } from 'node:path/posix';
import type { Change } from '../files/change-set.js';
import { type Content, isDirectory } from '../files/entry.js';
import { hashFile, hashIfReadable } from '../files/file-bytes.js';
import { createPace } from '../files/pace.js';
import { parentOf } from '../files/paths.js';
import type { Scope } from '../files/scope.js';
import type { Tree } from '../files/tree.js';

/** Drops ignored paths from a sorted list. One that is removed or moved with its folder stays, as `hidden`. */
export async function dropIgnored(touched: Change[], base: Tree, scope: Scope): Promise<Change[]> {
  const pace = createPace();
  const removedFolders = new Set<string>();
  const removed: Change[] = [];
  const dropped = new Set<Change>();
  const ignored = new Set<Change>();
  for (const change of touched) {
    const { path, before, after } = change;
    if (scope.isIgnored(path)) {
      ignored.add(change);
      if (removedFolders.has(parentOf(path))) removed.push(change);
      else dropped.add(change);
    }
    if (!dropped.has(change) && isDirectory(before) && !isDirectory(after)) removedFolders.add(path);
    await pace();
  }
  if (removed.length > 0) await keepMoved(touched, dropped, createTwinTest(removed, base));

  // A new `node_modules` that holds only `.cache` is as much a by-product as the cache.
  const onlyForIgnored = new Set<string>();
  for (const { path } of dropped) {
    if (!scope.isIgnored(basename(path))) onlyForIgnored.add(parentOf(path));
    await pace();
  }
  const kept = touched.filter((change) => !dropped.has(change));
  const inUse = new Set(kept.map(({ path }) => parentOf(path)));
  return kept
    .filter(({ path, before }) => before !== undefined || !onlyForIgnored.has(path) || inUse.has(path))
    .map((change) => (ignored.has(change) ? { ...change, hidden: true } : change));
}

/** A move shows as a removed folder and a new one. */
async function keepMoved(
  touched: Change[],
  dropped: Set<Change>,
  hasTwin: (change: Change) => Promise<boolean>,
): Promise<void> {
  const pace = createPace();
  const newFolders = new Set<string>();
  for (const change of touched) {
    const { path, before, after } = change;
    if (dropped.has(change) && newFolders.has(parentOf(path)) && (await hasTwin(change))) dropped.delete(change);
    if (!dropped.has(change) && !isDirectory(before) && isDirectory(after)) newFolders.add(path);
    await pace();
  }
}

/** A twin has the name and the bytes of something removed, so nothing that a tool wrote lands unreported. */
function createTwinTest(removed: Change[], base: Tree): (change: Change) => Promise<boolean> {
  const describe = (path: string, { type, size, target }: Content): string =>
    [basename(path), type, type === 'file' ? size : target].join('/');
  const groups = new Map<string, { unread: string[]; digests: Set<string | undefined> }>();
  for (const { path, before } of removed) {
    if (!before || before.type === 'special') continue;
    const key = describe(path, before);
    const group = groups.get(key) ?? { unread: [], digests: new Set() };
    group.unread.push(path);
    groups.set(key, group);
  }
  return async ({ path, after, source }) => {
    const group = after && groups.get(describe(path, after));
    if (!group || source === undefined) return group !== undefined;
    for (const each of group.unread.splice(0)) group.digests.add(await hashIfReadable(base.locate(each)));
    return group.digests.has(await hashFile(source));
  };
}
