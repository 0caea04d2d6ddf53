import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { type ChangeSet, refuseConflict } from '../../files/change-set.js';
import { statFile } from '../../files/disk-tree.js';
import { type Content, isDirectory, isSameVersion } from '../../files/entry.js';
import { copyBytes, hashIfReadable } from '../../files/file-bytes.js';
import { createPace } from '../../files/pace.js';
import { listNewAncestors } from '../../files/paths.js';
import { createFinder, type Tree } from '../../files/tree.js';
import { writeAtomically } from '../../files/write-atomically.js';
import type { CallSummary } from '../invocation.js';
import { checkConflicts, type CheckedChange } from './conflicts.js';
import { refuseDamaged } from './damage.js';
import { create, move, removeFolder, setMode, tryToLink } from './edits.js';
import { flush } from './flush.js';
import { type Journal, RECORD_FILE, SHOWN_BYTES } from './journal.js';
import { type CommitRecord, JOURNAL_VERSION, toContent } from './record.js';
import { finish, rollBack } from './recovery.js';
import { createSlotChooser, locateSlots, locateUndo } from './slots.js';
import { checkWriters } from './writers.js';

export interface Destination {
  tree: Tree;
  journal: Journal;
  keepHistory: number;
  /** Such a directory does not outlast a power cut anyway. */
  isTemporary: boolean;
}

interface Step extends CheckedChange {
  index: number;
  slots: { next: string; old: string };
}

/**
 * Lands all of a change set or none of it; the caller holds the directory's lock. Everything that needs disk space
 * happens before the first path changes, and what follows is renames that the record says how to take back.
 */
export async function transact(set: ChangeSet, destination: Destination, call?: CallSummary): Promise<void> {
  const { tree, journal, keepHistory } = destination;
  checkRivals(set, journal);
  const changes = await checkConflicts(set.changes, tree);
  const keepsUndo = call !== undefined && keepHistory > 0;
  if (keepsUndo) await inTurn(changes, (change) => digestBefore(change, tree));
  const record = describe(changes, destination, call);
  const steps = changes.map((change, index) => ({
    ...change,
    index,
    slots: locateSlots(record, index, tree, journal.pending),
  }));
  const placed = new Set<string>();

  fs.mkdirSync(journal.pending);
  try {
    writeAtomically(join(journal.pending, RECORD_FILE), JSON.stringify(record));
    await inTurn(steps, (step) => prepare(step, tree, keepsUndo ? journal.pending : undefined));
    if (!destination.isTemporary) await flush(listUnsafe(steps, journal));
    // As late as can be. The host's own write is its own business.
    if (call)
      await checkWriters(
        steps.flatMap(({ path, before }) => (before?.type === 'file' ? [path] : [])),
        tree,
      );
    await inTurn(steps.toReversed(), (step) => clear(step, tree));
    await inTurn(steps, (step) => place(step, tree).then(() => placed.add(step.path)));
    fs.renameSync(journal.pending, journal.applied);
  } catch (error) {
    await rollBack(record, tree, journal, placed);
    throw error;
  }

  try {
    await finish(record, tree, journal);
    if (call) await journal.prune(keepHistory);
  } catch {
    // The commit has happened. Whoever takes the lock next finishes the filing, or reports why it cannot.
  }
}

/** File times alone do not show a path that another call deleted, or one that it replaced as this call began. */
function checkRivals({ changes, since }: ChangeSet, journal: Journal): void {
  if (since === undefined) return;
  const rivals = new Set<string>();
  for (const record of journal.readSince(since)) for (const { path } of record.changes) rivals.add(path);
  const paths = changes.filter(({ path, after }) => rivals.has(path) && !isDirectory(after)).map(({ path }) => path);
  if (paths.length > 0) throw refuseConflict(paths);
}

/** The digest is what a revert checks the undo data by. */
async function digestBefore({ path, before }: CheckedChange, tree: Tree): Promise<void> {
  if (before?.type === 'file') before.sha256 ??= await hashIfReadable(tree.locate(path));
}

function describe(changes: CheckedChange[], { tree, journal }: Destination, call?: CallSummary): CommitRecord {
  const chooseSlots = createSlotChooser(changes, tree, journal.folder);
  const find = createFinder(tree);
  const folders = new Set(['']);
  for (const { path } of changes) listNewAncestors(path, folders);
  const closedFolders = [...folders].flatMap((path) => {
    const entry = find(path);
    return entry && isDirectory(entry) && (entry.mode & 0o700) !== 0o700 ? [{ path, mode: entry.mode }] : [];
  });
  return {
    version: JOURNAL_VERSION,
    token: randomBytes(6).toString('hex'),
    call,
    sequence: call ? journal.nextSequence() : 1,
    changes: changes.map((change) => ({
      path: change.path,
      before: change.before && toContent(change.before),
      after: change.after && toContent(change.after),
      hidden: change.hidden,
      beside: chooseSlots(change),
    })),
    closedFolders,
  };
}

async function prepare(
  { path, before, after, source, index, slots }: Step,
  tree: Tree,
  undoFolder?: string,
): Promise<void> {
  if (after && !isDirectory(after)) await create(slots.next, after, source);
  // The source has lain in the state folder for as long as the wait for the lock took.
  if (source && statFile(slots.next)?.size !== after?.size) throw refuseDamaged(path, source);
  if (undoFolder === undefined) return;
  const [old, kept] = [locateUndo(undoFolder, index, 'old'), locateUndo(undoFolder, index, 'new')];
  if (before?.type === 'file' && slots.old !== old) await copyBytes(tree.locate(path), old);
  if (source && after && after.size <= SHOWN_BYTES && !tryToLink(source, kept)) await copyBytes(source, kept);
}

/**
 * A rename can reach the disk before the bytes that it names. That loses nothing unless the commit takes bytes away,
 * and then any new file may be where they went. The record lets the next host take a half-done commit back.
 */
function listUnsafe(steps: Step[], journal: Journal): string[] {
  const hasBytes = (content?: Content): boolean => content?.type === 'file' && content.size > 0;
  if (!steps.some(({ before }) => hasBytes(before))) return [];
  return [
    join(journal.pending, RECORD_FILE),
    ...steps.flatMap(({ after, slots }) => (hasBytes(after) ? [slots.next] : [])),
  ];
}

/** Takes away what is deleted or changes type. Called for a folder's contents before the folder. */
function clear(step: Step, tree: Tree): void {
  const { path, before, after, slots } = step;
  if (!before || before.type === after?.type) return;
  if (!isDirectory(before)) {
    checkUntouched(path, before, tree);
    move(tree.locate(path), slots.old);
  } else if (!removeFolder(tree.locate(path))) throw refuseConflict([path]);
}

async function place({ path, before, after, slots }: Step, tree: Tree): Promise<void> {
  if (!after) return;
  const file = tree.locate(path);
  const replaced = before?.type === after.type ? before : undefined;
  if (isDirectory(replaced)) return setMode(file, after.mode);
  checkUntouched(path, replaced, tree);
  if (isDirectory(after)) return create(file, after);
  // A second name keeps the old file under its own until the rename, so a reader never finds the path missing. On
  // macOS, link() would follow a symbolic link, so that is made anew.
  if (replaced?.type === 'symlink') await create(slots.old, replaced);
  else if (replaced && !tryToLink(file, slots.old)) move(file, slots.old);
  move(slots.next, file);
}

/** The host takes no lock, and a large commit gives it time to edit a file after the first check. */
function checkUntouched(path: string, expected: CheckedChange['before'], tree: Tree): void {
  const current = tree.stat(path);
  // Our own work moves `ctime` too: on a file with several names, or one whose mode had to be lifted to read it.
  const isOurs = expected && (expected.nlink > 1 || !(expected.mode & 0o400));
  const isSame =
    current && expected && isSameVersion(isOurs ? { ...current, ctimeMs: expected.ctimeMs } : current, expected);
  if (!isSame && current !== expected) throw refuseConflict([path]);
}

async function inTurn<T>(steps: T[], act: (step: T) => unknown): Promise<void> {
  const pace = createPace();
  for (const step of steps) {
    await act(step);
    await pace();
  }
}
