import fs from 'node:fs';
import { join } from 'node:path';
import { statFile } from '../../files/disk-tree.js';
import { isDirectory } from '../../files/entry.js';
import { createPace } from '../../files/pace.js';
import { parentOf } from '../../files/paths.js';
import { createFinder, type Tree } from '../../files/tree.js';
import { matches } from './conflicts.js';
import { isSound } from './damage.js';
import { create, dress, move, removeFile, removeFolder, setMode } from './edits.js';
import { flush } from './flush.js';
import { type Journal, RECORD_FILE } from './journal.js';
import { createExactFinder } from './letter-case.js';
import { type CommitRecord, readRecordUnlessLost } from './record.js';
import { locateSlots } from './slots.js';

/** Finishes or takes back a commit whose host died. The caller holds the directory's lock. */
export async function recover(tree: Tree, journal: Journal): Promise<void> {
  for (const folder of [journal.applied, journal.pending].filter((each) => fs.existsSync(each))) {
    const record = readRecordUnlessLost(join(folder, RECORD_FILE));
    if (!record) {
      if (fs.readdirSync(folder).some((name) => name.endsWith('.old'))) journal.setAside(folder);
      else await journal.drop(folder);
    } else if (folder === journal.applied) await finish(record, tree, journal);
    else if (await canRollBack(record, tree, journal)) await rollBack(record, tree, journal);
    else journal.setAside(folder);
  }
}

/** Without the old files, taking a commit back would remove the new ones and leave neither. */
async function canRollBack(record: CommitRecord, tree: Tree, journal: Journal): Promise<boolean> {
  const pace = createPace();
  const find = createExactFinder(tree, record.changes);
  for (const [index, { path, before, after }] of record.changes.entries()) {
    await pace();
    if (before?.type !== 'file') continue;
    const { old } = locateSlots(record, index, tree, journal.pending);
    const current = find(path);
    const isTaken = current ? await matches(tree, path, current, after) : after?.type !== 'file' || exists(old);
    if (isTaken && !(await isSound(old, before)) && !(await matches(tree, path, current, before))) return false;
  }
  return true;
}

export async function finish(record: CommitRecord, tree: Tree, journal: Journal): Promise<void> {
  // Otherwise a power cut could leave the commit pending on one disk, and its old files gone from the other.
  if (record.changes.some(({ before, beside }) => before?.type === 'file' && beside !== undefined))
    await flush([journal.folder]);
  await removeSlotsBeside(record, tree, 'old');
  await journal.file(record);
}

/**
 * Works out from the disk how far the commit got, so it can itself be interrupted and run again. A path that holds
 * neither what the commit put there nor nothing has been edited since, and is left alone.
 */
export async function rollBack(
  record: CommitRecord,
  tree: Tree,
  journal: Journal,
  placed?: Set<string>,
): Promise<void> {
  const pace = createPace();
  const steps = record.changes.map((change, index) => ({
    ...change,
    ...locateSlots(record, index, tree, journal.pending),
  }));
  restoreClosedFolders(record, tree);
  // First, because a full disk needs the room.
  await removeSlotsBeside(record, tree, 'next');
  for (const { next, beside } of steps) if (beside === undefined) removeFile(next);

  const find = createExactFinder(tree, steps);
  for (const { path, before, after, old } of steps.toReversed()) {
    await pace();
    const current = find(path);
    if (!after || !current || placed?.has(path) === false) continue;
    if (isDirectory(after)) {
      if (!isDirectory(current)) continue;
      if (before?.type !== 'directory') removeFolder(tree.locate(path));
      else if ([after.mode, after.mode | 0o700].includes(current.mode)) setMode(tree.locate(path), before.mode);
    } else if (await matches(tree, path, current, after)) {
      if (before?.type !== after.type) removeFile(tree.locate(path));
      else if (exists(old)) move(old, tree.locate(path));
    }
  }

  // Folders come before what they hold, so the finder meets each one after it is back.
  const findNow = createFinder(tree);
  for (const { path, before, old } of steps) {
    await pace();
    if (!before || !isDirectory(findNow(parentOf(path)))) continue;
    const current = findNow(path);
    if (!isDirectory(before)) {
      if (!current && exists(old)) move(old, tree.locate(path));
    } else if (!current) await create(tree.locate(path), before);
    // A folder is made with mode 700 and gets its own a moment later.
    else if (isDirectory(current) && (current.mode & 0o777) === 0o700) dress(tree.locate(path), before);
  }
  await removeSlotsBeside(record, tree, 'old');
  await journal.drop(journal.pending);
}

function exists(file: string): boolean {
  return statFile(file) !== undefined;
}

function restoreClosedFolders({ closedFolders }: CommitRecord, tree: Tree): void {
  const find = createFinder(tree);
  for (const { path, mode } of closedFolders) {
    const entry = find(path);
    if (isDirectory(entry) && entry?.mode === (mode | 0o700)) setMode(tree.locate(path), mode);
  }
}

async function removeSlotsBeside(record: CommitRecord, tree: Tree, slot: 'next' | 'old'): Promise<void> {
  const pace = createPace();
  const find = createFinder(tree);
  for (const [index, { beside }] of record.changes.entries()) {
    if (beside === undefined || !isDirectory(find(beside))) continue;
    removeFile(locateSlots(record, index, tree, '')[slot]);
    await pace();
  }
}
