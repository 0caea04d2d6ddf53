import fs from 'node:fs';
import { join } from 'node:path';
import { hasCode } from '../../base/errors.js';
import { isDirectory } from '../../files/entry.js';
import { childOf, createAncestorSearch, encodePath } from '../../files/paths.js';
import type { Tree } from '../../files/tree.js';
import type { CheckedChange } from './conflicts.js';
import type { CommitRecord } from './record.js';

/**
 * Where a commit keeps a path's next state until it is renamed into place, and its old state until the commit is
 * over. Both must be a rename away from the path: in the journal if that is on the same mount, else in the sandbox.
 */
export function locateSlots(
  record: CommitRecord,
  index: number,
  tree: Tree,
  folder: string,
): { next: string; old: string } {
  const beside = record.changes[index]?.beside;
  const stem =
    beside === undefined
      ? join(folder, String(index))
      : tree.locate(childOf(beside, `.inline-tool-${record.token}-${index}`));
  return { next: `${stem}.next`, old: `${stem}.old` };
}

/** The files of a commit's undo data. */
export function locateUndo(folder: string, index: number, side: 'old' | 'new'): string {
  return join(folder, `${index}.${side}`);
}

/** Returns, for a change, the sandbox's folder that must hold its slots, or undefined if the journal can. */
export function createSlotChooser(
  changes: CheckedChange[],
  tree: Tree,
  journalFolder: string,
): (change: CheckedChange) => string | undefined {
  const passing = new Set(
    changes.flatMap(({ path, before, after }) => (isDirectory(before) && isDirectory(after) ? [] : [path])),
  );
  const reachable = new Map<string, boolean>();
  const findAnchor = createAncestorSearch((folder) => (passing.has(folder) ? undefined : folder));
  return ({ path, before }) => {
    const anchor = findAnchor(path) ?? '';
    if (!reachable.has(anchor)) reachable.set(anchor, isSameMount(journalFolder, tree, anchor));
    // A file with another name can still be edited through that, so its undo data has to be a copy.
    const isShared = before?.type === 'file' && before.nlink > 1;
    return reachable.get(anchor) && !isShared ? undefined : anchor;
  };
}

function isSameMount(journalFolder: string, tree: Tree, folder: string): boolean {
  try {
    if (fs.statSync(journalFolder).dev !== fs.statSync(encodePath(tree.locate(folder))).dev) return false;
    // Two mounts of one file system share a device. Linux compares mounts before it looks for the file.
    fs.renameSync(join(journalFolder, 'never-made'), encodePath(tree.locate(childOf(folder, 'never-made'))));
    return true;
  } catch (error) {
    return hasCode(error, 'ENOENT');
  }
}
