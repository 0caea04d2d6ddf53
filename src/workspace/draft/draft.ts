import { InlineToolError, withPublicErrors } from '../../base/errors.js';
import { refuseConflict, toFileChanges } from '../../files/change-set.js';
import { createFinder } from '../../files/tree.js';
import { matches } from '../commit/conflicts.js';
import { renderDiff } from '../diff.js';
import { type Invocation, startCall, summarizeHostCall } from '../invocation.js';
import { readFrom, writeTo } from '../target.js';
import type { DraftStore } from './draft-store.js';

/** @internal For a commit that stands for one tool's call. `onCommit` tells when `signal` can no longer stop it. */
export interface CommitTerms {
  toolName?: string;
  signal?: AbortSignal;
  onCommit?: () => void;
}

/** @internal The methods of a `Draft`, which `context.ts` describes. */
export function createDraftMethods(store: DraftStore) {
  const { lifetime, workspace, disk } = store;
  const start = startCall('draft');
  const whileOpen = <T>(work: () => Promise<T>): Promise<T> => withPublicErrors(() => lifetime.run(work));
  const discard = (): Promise<void> => withPublicErrors(() => lifetime.end());

  return {
    read: (path: string) => whileOpen(() => readFrom(store, path)),
    write: (path: string, data: string | Uint8Array) => whileOpen(() => writeTo(store, path, data)),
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
    commit: async ({ toolName = 'draft', signal, onCommit }: CommitTerms = {}): Promise<Invocation> => {
      await lifetime.waitForWork();
      const invocation = await whileOpen(() =>
        store.seal(async ({ changes, times }) => {
          const call = { ...summarizeHostCall(start), toolName };
          if (changes.length + times.length > 0) {
            await workspace.edit((_, apply) => {
              if (signal?.aborted) throw new InlineToolError('cancelled', 'The commit was cancelled.');
              onCommit?.();
              return apply({ changes, times }, call);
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
}
