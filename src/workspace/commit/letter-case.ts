import type { Entry } from '../../files/entry.js';
import { parentOf } from '../../files/paths.js';
import { createFinder, type Tree } from '../../files/tree.js';

/**
 * A finder for the paths of one commit. Where a file system ignores letter case, as macOS does, a rename of `a` to `A`
 * finds the one file under both names. Between two such paths, this goes by how the folder's listing spells it.
 */
export function createExactFinder(
  tree: Tree,
  changes: readonly { path: string }[],
): (path: string) => Entry | undefined {
  const counts = new Map<string, number>();
  for (const folded of changes.map(({ path }) => foldCase(path))) counts.set(folded, (counts.get(folded) ?? 0) + 1);
  if (counts.size === changes.length) return createFinder(tree);
  const listings = new Map<string, Set<string>>();
  const isListed = (path: string): boolean => {
    const names = listings.get(parentOf(path)) ?? new Set(tree.list(parentOf(path)));
    listings.set(parentOf(path), names);
    return names.has(path.slice(path.lastIndexOf('/') + 1));
  };
  return createFinder({
    stat: (path) => ((counts.get(foldCase(path)) ?? 0) < 2 || isListed(path) ? tree.stat(path) : undefined),
  });
}

/** macOS also takes a letter with an accent and the letter followed by that accent for the same. */
export function foldCase(path: string): string {
  return path.normalize().toLowerCase();
}
