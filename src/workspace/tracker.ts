import fs from 'node:fs';
import { InlineToolError, withPublicErrors } from '../base/errors.js';
import { type Change, toFileChanges } from '../files/change-set.js';
import { hashFile } from '../files/file-bytes.js';
import { isSound, refuseDamaged } from './commit/damage.js';
import type { CommitRecord } from './commit/record.js';
import { locateUndo } from './commit/slots.js';
import { renderDiff } from './diff.js';
import { type Invocation, startCall, summarizeHostCall } from './invocation.js';
import type { Workspace } from './workspace.js';

/** What has been done in a context, and to its directory. */
export interface ChangeTracker {
  /** This context's last 10,000 calls, refused ones too. */
  readonly records: readonly Invocation[];
  /** The directory's commits, oldest first, across restarts. */
  history(): Promise<Invocation[]>;
  /** A commit as a patch that `git apply` accepts. In a subfolder of a repository, that needs `--directory`. */
  diff(id: string): Promise<string>;
  /** Takes a commit back, as a commit of its own. Throws `conflict` if that would destroy a later edit. */
  revert(id: string): Promise<Invocation>;
}

/** @internal */
export function createTracker(workspace: Workspace): ChangeTracker {
  const { journal, lifetime } = workspace;
  // Reads take the lock too, so that no commit prunes what they are reading.
  const locked: Workspace['edit'] = (work) => withPublicErrors(() => lifetime.run(() => workspace.edit(work)));

  const findUndo = (id: string): { record: CommitRecord; folder: string } => {
    const found = journal.find(id);
    if (found?.undoFolder) return { record: found.record, folder: found.undoFolder };
    const problem = found
      ? `The undo data of commit "${id}" is no longer kept. Raise keepHistory to keep more.`
      : `No commit has the id "${id}". history() lists the commits; a call that kept no change has none.`;
    throw new InlineToolError('not-found', problem);
  };

  return {
    get records() {
      return workspace.records.slice();
    },
    history: () =>
      fs.existsSync(journal.folder)
        ? locked(() => Promise.resolve([...journal.readAll()].flatMap(toInvocations)))
        : lifetime.run(() => Promise.resolve([])),
    diff: (id) =>
      locked(() => {
        const { record, folder } = findUndo(id);
        return renderDiff(
          record.changes.map((change, index) => ({
            ...change,
            oldSource: locateUndo(folder, index, 'old'),
            source: locateUndo(folder, index, 'new'),
          })),
        );
      }),
    revert: (id) =>
      locked(async (_, apply) => {
        const start = startCall('revert');
        const { record, folder } = findUndo(id);
        const changes = await invert(record, folder);
        const call = summarizeHostCall(start);
        await apply({ changes }, call);
        return { ...call, changes: toFileChanges(changes), committed: true };
      }),
  };
}

function toInvocations({ call, changes }: CommitRecord): Invocation[] {
  return call ? [{ ...call, changes: toFileChanges(changes), committed: true }] : [];
}

async function invert(record: CommitRecord, undoFolder: string): Promise<Change[]> {
  const changes: Change[] = [];
  for (const [index, { path, before, after, hidden }] of record.changes.entries()) {
    if (before?.type !== 'file') {
      changes.push({ path, before: after, after: before, hidden });
      continue;
    }
    const source = locateUndo(undoFolder, index, 'old');
    if (!(await isSound(source, before))) throw refuseDamaged(path, source);
    // A restored file gets today's time, or a build tool would take what it made from the newer one as current.
    const restored = { ...before, sha256: before.sha256 ?? (await hashFile(source)), mtimeMs: Date.now() };
    changes.push({ path, before: after, after: restored, source, hidden });
  }
  return changes;
}
