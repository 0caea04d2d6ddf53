import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { hasCode } from '../../base/errors.js';
import { MIB } from '../../base/limits.js';
import { DiskTree } from '../../files/disk-tree.js';
import { removeTree } from '../../files/remove-tree.js';
import { type CommitRecord, readRecord, readRecordUnlessLost } from './record.js';

/** The largest file that a diff shows, and so the largest whose new bytes are kept. */
export const SHOWN_BYTES = MIB;
export const RECORD_FILE = 'commit.json';

const MAX_UNDO_BYTES = 1024 * MIB;
const MAX_RECORDS = 1000;

/** One directory's commits and their undo data. Writing methods need the directory's lock. */
export class Journal {
  /** A commit that is under way. Renaming it to `applied` is the point at which it has happened. */
  readonly pending: string;
  readonly applied: string;
  private readonly commits: DiskTree;
  private readonly undo: DiskTree;

  constructor(readonly folder: string) {
    this.pending = join(folder, 'pending');
    this.applied = join(folder, 'applied');
    this.commits = new DiskTree(join(folder, 'commits'));
    this.undo = new DiskTree(join(folder, 'undo'));
  }

  isInterrupted(): boolean {
    return fs.existsSync(this.pending) || fs.existsSync(this.applied);
  }

  nextSequence(): number {
    // Undo data may have outlived its record, and must not pass for a later commit's.
    return Math.max(...[this.listRecords(), this.listUndo()].map((names) => parseInt(names.at(-1) ?? '0', 10))) + 1;
  }

  *readAll(): Generator<CommitRecord> {
    for (const name of this.listRecords()) yield* this.read(name);
  }

  /** The commits that landed at or after a time on the file clock. */
  *readSince(since: number): Generator<CommitRecord> {
    if ((this.commits.stat('')?.ctimeMs ?? 0) < since) return;
    for (const name of this.listRecords().reverse()) {
      if ((this.commits.stat(name)?.ctimeMs ?? 0) < since) return;
      yield* this.read(name);
    }
  }

  find(id: string): { record: CommitRecord; undoFolder?: string } | undefined {
    const name = this.listRecords().find((each) => each.slice(each.indexOf('-') + 1) === `${id}.json`);
    if (!name) return undefined;
    const record = readRecord(this.commits.locate(name));
    const undo = this.listUndo().find((each) => parseInt(each, 10) === record.sequence);
    return { record, undoFolder: undo && this.undo.locate(undo) };
  }

  /** Moves the applied commit into the history. Safe to repeat after a crash. */
  async file(record: CommitRecord): Promise<void> {
    if (!record.call) return this.drop(this.applied);
    const number = String(record.sequence).padStart(10, '0');
    for (const { root } of [this.commits, this.undo]) fs.mkdirSync(root, { recursive: true });
    try {
      fs.linkSync(join(this.applied, RECORD_FILE), this.commits.locate(`${number}-${record.call.id}.json`));
    } catch (error) {
      if (!hasCode(error, 'EEXIST')) throw error;
    }
    const bytes = record.changes.reduce((sum, { before, after }) => {
      const kept = after?.type === 'file' && after.size <= SHOWN_BYTES ? after.size : 0;
      return sum + kept + (before?.type === 'file' ? before.size : 0);
    }, 0);
    fs.renameSync(this.applied, this.undo.locate(`${number}-${bytes}`));
  }

  /** The newest commit stays revertible whatever its size, unless `keepHistory` is 0. */
  async prune(keepHistory: number): Promise<void> {
    let bytes = 0;
    for (const [age, name] of this.listUndo().reverse().entries()) {
      bytes += Number(name.split('-')[1]);
      if (age >= keepHistory || (age > 0 && bytes > MAX_UNDO_BYTES)) await this.drop(this.undo.locate(name));
    }
    const surplus = this.listRecords().slice(0, -Math.max(keepHistory, MAX_RECORDS));
    for (const name of surplus) fs.unlinkSync(this.commits.locate(name));
  }

  /** Renames first, so that a crash leaves no half of a folder under a name that means something. */
  async drop(folder: string): Promise<void> {
    const trash = join(this.folder, 'trash');
    await removeTree(trash);
    fs.renameSync(folder, trash);
    await removeTree(trash);
  }

  /** Keeps a commit's folder that cannot be finished or taken back: it may hold the only copy of a file. */
  setAside(folder: string): void {
    const kept = join(this.folder, `damaged-${randomUUID()}`);
    fs.renameSync(folder, kept);
    process.emitWarning(
      `An interrupted commit is damaged, so its directory may be half changed. What it held is kept in "${kept}".`,
      'InlineToolWarning',
    );
  }

  private read(name: string): CommitRecord[] {
    const record = readRecordUnlessLost(this.commits.locate(name));
    return record ? [record] : [];
  }

  private listRecords(): string[] {
    return this.commits
      .list('')
      .filter((name) => /^\d{10}-[\w-]+\.json$/.test(name))
      .sort();
  }

  private listUndo(): string[] {
    return this.undo
      .list('')
      .filter((name) => /^\d{10}-\d+$/.test(name))
      .sort();
  }
}
