import { basename, dirname, join } from 'node:path/posix';
import { hasCode, quotePaths } from '../base/errors.js';
import { MIB } from '../base/limits.js';
import type { Change } from '../files/change-set.js';
import type { Content } from '../files/entry.js';
import { readBytes } from '../files/file-bytes.js';
import type { Scope } from '../files/scope.js';
import type { Tree } from '../files/tree.js';
import { digestStaged } from '../workspace/git-index.js';

const GIT_INDEX = /(^|\/)\.git\/((modules|worktrees)\/.+\/)?index$/s;
/** Of some 150,000 files. A larger index would hold the event loop up, and gets the notice unread. */
const MAX_INDEX_BYTES = 16 * MIB;

interface Place {
  base: Tree;
  scope: Scope;
  /** Where the call saw the sandbox. */
  workingDir: string;
}

/** What lands otherwise than the tool left it. `touched` is as its stage reported it. */
export async function listNotices(
  touched: Change[],
  landing: Change[],
  { base, scope, workingDir }: Place,
): Promise<string[]> {
  const indexes = [];
  for (const change of touched)
    if (GIT_INDEX.test(change.path) && scope.isIgnored(change.path) && (await isRestaged(change, base)))
      indexes.push(change.path);
  const list = (matches: (change: Change) => boolean): string[] =>
    touched.filter((change) => matches(change) && !scope.isIgnored(change.path)).map(({ path }) => path);
  const privileged = list(({ before, after }) => hasSetId(after) && !hasSetId(before));
  const targets = new Map(landing.map(({ path, after }) => [path, after?.target]));
  const pinned = list(({ path, after }) => targets.has(path) && targets.get(path) !== after?.target);
  const [environment] = list(
    ({ path, before }) => workingDir !== base.root && !before && basename(path) === 'pyvenv.cfg',
  );

  return [
    indexes.length > 0 &&
      `The change to git's index (${quotePaths(indexes)}) was not kept, as .git is protected: nothing was staged or unstaged.`,
    privileged.length > 0 && `The setuid or setgid bit of ${quotePaths(privileged)} was not kept.`,
    pinned.length > 0 &&
      `A "/" was added to the target of ${quotePaths(pinned)}, so that no link can come to lead to a Python interpreter.`,
    environment !== undefined &&
      `The virtualenv's "activate" and its other scripts name the stand-in for the sandbox that this call worked in. ` +
        `They do not work outside a tool; ${quotePaths([join(dirname(environment), 'bin/python -m MODULE')])} works anywhere.`,
  ].filter((notice) => notice !== false);
}

function hasSetId(content: Content | undefined): boolean {
  return content?.type === 'file' && (content.mode & 0o6000) !== 0;
}

async function isRestaged({ path, before, after, source }: Change, base: Tree): Promise<boolean> {
  if (!after || !source || before?.type === 'directory') return false;
  if (Math.max(after.size, before?.size ?? 0) > MAX_INDEX_BYTES) return true;
  try {
    const staged = digestStaged(await readBytes(source));
    return staged === undefined || staged !== digestStaged(before && (await readBytes(base.locate(path))));
  } catch (error) {
    // The host has removed or replaced its index meanwhile, so there is nothing to compare with.
    if (hasCode(error, 'ENOENT', 'ENOTDIR', 'ELOOP', 'EACCES', 'conflict')) return false;
    throw error;
  }
}
