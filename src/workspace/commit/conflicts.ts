import { type Change, refuseConflict } from '../../files/change-set.js';
import { type Entry, isDirectory, isSameContent, isSameVersion } from '../../files/entry.js';
import { hashFile } from '../../files/file-bytes.js';
import { createPace } from '../../files/pace.js';
import { childOf, parentOf } from '../../files/paths.js';
import type { Tree } from '../../files/tree.js';
import { createExactFinder } from './letter-case.js';

export interface CheckedChange extends Change {
  /** As it is in the tree now. */
  before?: Entry;
}

/** Throws unless each path is still what its change began from. Leaves out folders that someone else made too. */
export async function checkConflicts(changes: readonly Change[], tree: Tree): Promise<CheckedChange[]> {
  const pace = createPace();
  const find = createExactFinder(tree, changes);
  const outcomes = new Map(changes.map(({ path, after }) => [path, after]));
  const parents = new Map<string, boolean>();
  const hasParent = (path: string): boolean => {
    const parent = parentOf(path);
    if (!parents.has(parent))
      parents.set(parent, isDirectory(outcomes.has(parent) ? outcomes.get(parent) : find(parent)));
    return parents.get(parent) === true;
  };

  const checked = [];
  const conflicts = [];
  for (const change of changes) {
    await pace();
    const { path, before, after } = change;
    const current = find(path);
    if (!before && isDirectory(after) && isDirectory(current)) continue;
    const isGone = isDirectory(current) && !isDirectory(after);
    const strangers = isGone
      ? tree
          .list(path)
          .map((name) => childOf(path, name))
          .filter((child) => !outcomes.has(child))
      : [];
    for (const stranger of strangers) conflicts.push(stranger);
    if (change.stale || (after && !hasParent(path)) || !(await matches(tree, path, current, before)))
      conflicts.push(path);
    checked.push({ ...change, before: current && { ...current, sha256: before?.sha256 } });
  }
  if (conflicts.length > 0) throw refuseConflict(conflicts);
  return checked;
}

export async function matches(
  tree: Tree,
  path: string,
  current: Entry | undefined,
  expected: Change['before'],
): Promise<boolean> {
  if (!current || !expected) return current === expected;
  if (current.type !== 'file' || expected.type !== 'file') return isSameContent(current, expected);
  if (isSameVersion(current, expected)) return true;
  if (current.size !== expected.size || expected.sha256 === undefined) return false;
  return isSameContent({ ...current, sha256: await hashFile(tree.locate(path)) }, expected);
}
