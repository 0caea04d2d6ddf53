import fs from 'node:fs';
import { Refusal } from '../tool/errors.js';
import type { Limits } from '../tool/limits.js';
import { type ChangeSet, type FileChange, isTooDeep, refuseTooDeep, toFileChanges } from '../workspace/change-set.js';
import { distill } from '../workspace/review.js';
import type { Scope } from '../workspace/scope.js';
import { sumWritten } from '../workspace/staging/stage.js';
import type { Base } from '../workspace/target.js';
import { DiskTree } from '../workspace/tree/disk-tree.js';
import { isDirectory } from '../workspace/tree/entry.js';
import { byPath } from '../workspace/tree/paths.js';
import { walk } from '../workspace/tree/tree.js';
import type { Cell } from './cell/cell.js';
import { describeExcess } from './run/causes.js';

/** Reads what a dead cell wrote. It goes to `show` even when it is too much to keep. */
export async function collectChanges(
  cell: Cell,
  { base, scope, limits, stdinBytes }: { base: Base; scope: Scope; limits: Limits; stdinBytes: number },
  show: (changes: FileChange[]) => void,
): Promise<ChangeSet> {
  const { changes: touched, since } = await cell.stage.collect();
  if (touched.some(isTooDeep)) throw refuseTooDeep();
  if (sumWritten(touched) + (await measureScratch(cell, stdinBytes)) > limits.maxWriteBytes) {
    // Without digests, which would mean reading it all.
    const shown = touched.filter(
      ({ path, before, after }) => !scope.isIgnored(path) && !(isDirectory(before) && isDirectory(after)),
    );
    show(toFileChanges(shown.sort(byPath)));
    throw new Refusal(describeExcess('maxWriteBytes', limits));
  }
  const changes = touched.length > 0 ? await distill(touched, base.open(), scope) : [];
  show(toFileChanges(changes));
  return { changes, since };
}

async function measureScratch({ folder }: Cell, stdinBytes: number): Promise<number> {
  // A tool can open its stdin again, for writing.
  let bytes = Math.max(0, (fs.statSync(`${folder}/stdin`, { throwIfNoEntry: false })?.size ?? 0) - stdinBytes);
  await walk(new DiskTree(`${folder}/scratch`), '', (path, entry) => {
    if (isTooDeep({ path })) throw refuseTooDeep();
    if (entry.type === 'file') bytes += entry.size / Math.max(1, entry.nlink);
    return true;
  });
  return bytes;
}
