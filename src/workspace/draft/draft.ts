import { InlineToolError, publicly } from '../../tool/errors.js';
import { type FileChange, refuseConflict, toFileChanges } from '../change-set.js';
import { matches } from '../commit/conflicts.js';
import type { SkillContext } from '../context.js';
import { renderDiff } from '../diff.js';
import type { Invocation } from '../invocation.js';
import { readFrom, targets, writeTo } from '../target.js';
import { startHostCall } from '../tracker.js';
import { createFinder } from '../tree/tree.js';
import type { DraftStore } from './draft-store.js';

/** Calls made in a draft see one another's changes. The directory sees none of them until `commit()`. */
export interface Draft extends AsyncDisposable {
  readonly context: SkillContext;
  read(path: string): Promise<Buffer>;
  write(path: string, data: string | Uint8Array): Promise<void>;
  /** How the draft differs from the directory. */
  changes(): Promise<FileChange[]>;
  /** The same as a patch that `git apply` accepts. */
  diff(): Promise<string>;
  /** Waits for running calls, then lands everything as one entry in the history. On an error the draft stays open. */
  commit(): Promise<Invocation>;
  /** @internal */
  // eslint-disable-next-line @typescript-eslint/unified-signatures -- This form is left out of the published types.
  commit(terms: CommitTerms): Promise<Invocation>;
  /** Does nothing to a draft that has ended. */
  discard(): Promise<void>;
}

/** @internal For a commit that stands for one tool's call. `onCommit` tells when `signal` can no longer stop it. */
export interface CommitTerms {
  toolName?: string;
  signal?: AbortSignal;
  onCommit?: () => void;
}

/** @internal */
export function createDraft(context: SkillContext, store: DraftStore): Draft {
  const { lifetime, workspace, disk } = store;
  const summarize = startHostCall('draft');
  const whileOpen = <T>(work: () => Promise<T>): Promise<T> => publicly(() => lifetime.run(work));
  const discard = (): Promise<void> => publicly(() => lifetime.end());

  const draft: Draft = {
    context,
    read: (path) => whileOpen(() => readFrom(store, path)),
    write: (path, data) => whileOpen(() => writeTo(store, path, data)),
    changes: () => whileOpen(() => Promise.resolve(toFileChanges(store.list()))),
    diff: () =>
      whileOpen(async () => {
        const find = createFinder(disk);
        const changes = store.list();
        // The old bytes are the directory's own, so a patch can be made only while they are still there.
        const edited = [];
        for (const { path, before } of changes) {
          if (before?.type === 'file' && !(await matches(disk, path, find(path), before))) edited.push(path);
        }
        if (edited.length > 0) throw refuseConflict(edited);
        return renderDiff(changes.map((change) => ({ ...change, oldSource: disk.locate(change.path) })));
      }),
    commit: async ({ toolName = 'draft', signal, onCommit }: CommitTerms = {}) => {
      await lifetime.settle();
      const invocation = await whileOpen(() =>
        store.seal(async (changes) => {
          const call = { ...summarize(), toolName };
          if (changes.length > 0) {
            await workspace.edit((_, apply) => {
              if (signal?.aborted) throw new InlineToolError('cancelled', 'The commit was cancelled.');
              onCommit?.();
              return apply({ changes }, call);
            }, signal);
          }
          return { ...call, changes: toFileChanges(changes), committed: changes.length > 0 };
        }),
      );
      // The commit has happened. What cannot be removed now goes with the context.
      await discard().catch(() => undefined);
      return invocation;
    },
    discard,
    [Symbol.asyncDispose]: discard,
  };
  targets.set(draft, store);
  return draft;
}
