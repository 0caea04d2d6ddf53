import { hash } from 'node:crypto';
import fs from 'node:fs';
import { InlineToolError, Refusal } from '../base/errors.js';
import type { Lifetime } from '../base/lifetime.js';
import type { Snapshot } from '../cell/stage.js';
import { assignOwners, type Change, type ChangeSet } from '../files/change-set.js';
import { type Entry, isDirectory } from '../files/entry.js';
import { readBytes } from '../files/file-bytes.js';
import { ancestorsOf } from '../files/paths.js';
import { resolveInside } from '../files/resolve-inside.js';
import { createFinder, type Tree } from '../files/tree.js';
import type { CallSummary } from './invocation.js';
import type { Workspace } from './workspace.js';

/** Where a call's changes go: the directory, or a draft of it. */
export interface Target {
  readonly workspace: Workspace;
  readonly lifetime: Lifetime;
  /** The state that a call starts from. */
  snapshot(): Snapshot;
  /** Runs `work` while nothing else changes the target. `apply` commits a set of changes to it. `signal` ends a wait for another host. */
  edit<T>(
    work: (tree: Tree, apply: (set: ChangeSet, call?: CallSummary) => Promise<void>) => Promise<T>,
    signal?: AbortSignal,
  ): Promise<T>;
}

/** Links the objects that a host holds to what is behind them, which is no part of their public face. */
export const targets = new WeakMap<object, Target>();

export async function readFrom(target: Target, given: unknown): Promise<Buffer> {
  const tree = target.snapshot().open();
  const { path, entry } = locate(tree, given);
  if (entry?.type === 'file') return readBytes(tree.locate(path));
  const problem = entry ? 'is not a regular file' : 'does not exist in the sandbox';
  throw new InlineToolError(entry ? 'invalid-file' : 'not-found', `"${String(given)}" ${problem}.`, { paths: [path] });
}

export async function writeTo(target: Target, given: unknown, data: unknown): Promise<void> {
  if (typeof data !== 'string' && !(data instanceof Uint8Array)) {
    throw new InlineToolError('invalid-option', 'write() takes a string or a Uint8Array as its data.');
  }
  const source = (await target.workspace.lease()).name('write');
  try {
    await fs.promises.writeFile(source, data);
    const sha256 = hash('sha256', data);
    await target.edit((tree, apply) => apply({ changes: planWrite(tree, given, source, sha256) }));
  } finally {
    fs.rmSync(source, { force: true });
  }
}

/** Follows links that stay inside the tree, and refuses a path that leaves it. */
export function locate(tree: Tree, given: unknown): { path: string; entry?: Entry } {
  if (typeof given !== 'string' || given === '' || given.includes('\0')) {
    throw new InlineToolError('invalid-option', 'A path must be a non-empty string, relative to the sandbox.');
  }
  const find = createFinder(tree);
  const path = resolveInside(tree.root, given, find);
  if (path !== undefined) return { path, entry: find(path) };
  throw new Refusal({
    code: 'denied',
    message: `Access to ${JSON.stringify(given)} denied: it leads outside the sandbox.`,
    hint: 'Use a path relative to the sandbox that follows no link out of it.',
    paths: [given],
  });
}

function planWrite(tree: Tree, given: unknown, source: string, sha256: string): Change[] {
  const { path, entry: before } = locate(tree, given);
  const find = createFinder(tree);
  const folders = ancestorsOf(path).reverse();
  const obstacle =
    before && before.type !== 'file' ? path : folders.find((each) => find(each) && !isDirectory(find(each)));
  if (obstacle !== undefined) {
    const problem = obstacle === path ? 'it is not a regular file' : `"${obstacle}" is not a folder`;
    throw new InlineToolError('invalid-file', `Cannot write "${String(given)}": ${problem}.`, { paths: [obstacle] });
  }
  // The source was made under the process's umask, so its mode is what any new file would get.
  const { mode, uid, gid, size, mtimeMs } = fs.statSync(source);
  const file = { type: 'file', mode: (before?.mode ?? mode) & 0o777, uid, gid, size, mtimeMs, sha256 } as const;
  const folder = {
    type: 'directory',
    mode: (mode | ((mode & 0o444) >> 2)) & 0o777,
    uid,
    gid,
    size: 0,
    mtimeMs,
  } as const;
  const changes: Change[] = folders.filter((each) => !find(each)).map((each) => ({ path: each, after: folder }));
  changes.push({ path, before, after: file, source });
  assignOwners(changes, find);
  return changes;
}
