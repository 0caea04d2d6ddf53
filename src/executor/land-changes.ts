import { dirname } from 'node:path';
import { refuseCancelled } from '../base/abort.js';
import { toToolError } from '../base/errors.js';
import type { CellSetup } from '../cell/cell-setup.js';
import { describeExcess } from '../cell/job/limit-errors.js';
import type { Snapshot } from '../cell/stage.js';
import { measureAppended } from '../cell/watchdog/writes.js';
import {
  type Change,
  type ChangeSet,
  type FileChange,
  isTooDeep,
  refuseTooDeep,
  toFileChanges,
} from '../files/change-set.js';
import { DiskTree } from '../files/disk-tree.js';
import { isDirectory } from '../files/entry.js';
import { SYSTEM_PATH } from '../files/find-program.js';
import { byPath } from '../files/paths.js';
import { findRealPath } from '../files/real-path.js';
import type { Scope } from '../files/scope.js';
import { walk } from '../files/tree.js';
import { checkScope, findRealChanges } from '../workspace/review.js';
import type { Target } from '../workspace/target.js';
import { type CallFacts, type Landing, summarizeCall } from './finish-call.js';
import { listNotices } from './notices.js';
import type { CallSettings } from './options.js';
import type { CallRequest } from './request.js';

const LATE_COMMIT_MS = 5000;

interface Terms {
  request: CallRequest;
  call: CallSettings;
  snapshot: Snapshot;
  target: Target;
  facts: CallFacts;
}

/** What a call wrote, in files that no process of a tool's can reach any more. */
export interface Writes extends Pick<CellSetup, 'spec' | 'layout'> {
  collect(): Promise<ChangeSet>;
  /** Whether this much, together with scratch space, is too much. */
  exceeds(writtenBytes: number, maxBytes: number): Promise<boolean>;
}

export function readDeadCell({ stage, folder, spec, layout }: CellSetup, stdin: string | Uint8Array): Writes {
  const exceeds: Writes['exceeds'] = async (bytes, maxBytes) =>
    bytes + (await measureScratch(folder, stdin)) > maxBytes;
  return { spec, layout, collect: () => stage.collect(), exceeds };
}

/** Commits what a call wrote, if it may keep it. It never rejects. */
export async function landChanges(writes: Writes, terms: Terms): Promise<Landing> {
  const { spec, layout } = writes;
  const { request, call, snapshot, target } = terms;
  const { limits } = request.permissions;
  const { settings, fileTimes } = target.workspace;
  const { scope } = settings;
  const failure = terms.facts.outcome.error;
  let changes: FileChange[] = [];
  try {
    const { changes: touched, since } = await writes.collect();
    if (touched.some(isTooDeep)) throw refuseTooDeep();
    if (await writes.exceeds(sumWritten(touched), limits.maxWriteBytes))
      return { changes: listUnread(touched, scope), committed: false, error: describeExcess('maxWriteBytes', limits) };
    if (touched.length === 0) return { changes, committed: false };

    const base = snapshot.open();
    const real = await findRealChanges({ changes: touched, since }, base, { scope, fileTimes });
    changes = toFileChanges(real.changes);
    if (failure && call.commit !== 'always') return { changes, committed: false };

    await checkScope(real.changes, snapshot.open(), scope, () => listProgramFolders(spec));
    if (call.commit === 'never' || failure?.limit === 'maxWriteBytes') return { changes, committed: false };

    const notices = await listNotices(touched, real.changes, { base, scope, workingDir: layout.workingDir });
    if (real.changes.length + real.times.length > 0) await commit({ ...real, since }, terms);
    return { changes, committed: real.changes.length > 0, notices };
  } catch (error) {
    return { changes, committed: false, error: toToolError(error) };
  }
}

/** For a context, `apply` is `transact` in `workspace/commit/transaction.ts`. For a draft, it is `DraftStore.apply`. */
function commit(set: ChangeSet, { call, target, facts }: Terms): Promise<void> {
  // A call that commits although it was cancelled still must not wait long for another host.
  const isLate = call.signal?.aborted && call.commit === 'always';
  return target.edit(
    (_, apply) => {
      if (call.signal?.aborted && call.commit !== 'always') throw refuseCancelled();
      call.onCommit?.();
      return apply(set, summarizeCall(facts));
    },
    isLate ? AbortSignal.timeout(LATE_COMMIT_MS) : call.signal,
  );
}

/** A virtualenv links to the interpreter that made it, or to the one behind that. */
function listProgramFolders({ executables }: CellSetup['spec']): string[] {
  return [...[...executables, ...executables.map(findRealPath)].map((file) => dirname(file)), ...SYSTEM_PATH];
}

function sumWritten(changes: Change[]): number {
  return changes.reduce((sum, { after }) => sum + (after?.type === 'file' ? after.size : 0), 0);
}

async function measureScratch(cellFolder: string, stdin: string | Uint8Array): Promise<number> {
  let bytes = measureAppended({ path: `${cellFolder}/stdin`, bytes: Buffer.byteLength(stdin) });
  await walk(new DiskTree(`${cellFolder}/scratch`), '', (path, entry) => {
    if (isTooDeep({ path })) throw refuseTooDeep();
    if (entry.type === 'file') bytes += entry.size / Math.max(1, entry.nlink);
    return true;
  });
  return bytes;
}

/** For writes that are too large to keep. They get no digests, which would mean reading them all. */
function listUnread(touched: Change[], scope: Scope): FileChange[] {
  const shown = touched.filter(
    ({ path, before, after }) => !scope.isIgnored(path) && !(isDirectory(before) && isDirectory(after)),
  );
  return toFileChanges(shown.sort(byPath));
}
