import { quotePaths, Refusal, type ToolError } from '../base/errors.js';
import { advise } from '../base/hints.js';
import { CAPS } from '../base/limits.js';
import { assignOwners, type Change, refuseTooManyChanges } from '../files/change-set.js';
import { type Content, isSameContent, isSameVersion } from '../files/entry.js';
import { hashFile, hashIfReadable } from '../files/file-bytes.js';
import { createPace } from '../files/pace.js';
import { byPath, childOf, listNewAncestors, parentOf } from '../files/paths.js';
import { resolveInside } from '../files/resolve-inside.js';
import type { Scope } from '../files/scope.js';
import { createFinder, type Tree } from '../files/tree.js';
import { dropIgnored } from './ignored.js';

/** Narrows what a tool touched to what it changed, and fills in digests and owners. */
export async function findRealChanges(touched: Change[], base: Tree, scope: Scope): Promise<Change[]> {
  const pace = createPace();
  const candidates = await dropIgnored(touched.sort(byPath), base, scope);
  if (candidates.length > CAPS.changedFiles) throw refuseTooManyChanges();
  const changes = [];
  for (const change of candidates) {
    const { before, after, source } = change;
    if (after?.type === 'file' && source) {
      // Set-user-ID and set-group-ID bits never land.
      change.after = { ...after, mode: after.mode & 0o777, sha256: await hashFile(source) };
      if (before?.type === 'file' && !change.stale) await hashBefore(change, before, base);
    }
    if (change.stale || !change.before || !change.after || !isSameContent(change.before, change.after))
      changes.push(change);
    await pace();
  }
  assignOwners(changes, createFinder(base));
  return changes;
}

/** Throws unless every change may land. This is the one place that decides it. */
export async function checkScope(changes: Change[], base: Tree, scope: Scope): Promise<void> {
  const pace = createPace();
  const refuse = async (
    isWrong: (change: Change) => boolean,
    reason: string,
    advice: Pick<ToolError, 'hint' | 'remedy'>,
  ): Promise<void> => {
    const paths = [];
    for (const change of changes) {
      if (isWrong(change)) paths.push(change.path);
      await pace();
    }
    if (paths.length === 0) return;
    const message = `Write to ${quotePaths(paths)} denied: ${reason}. No change of this call was kept.`;
    throw new Refusal({ code: 'denied', capability: 'writes', message, ...advice, paths });
  };

  await refuse(
    ({ path }) => scope.isProtected(path),
    'the path is protected',
    advise(
      { tool: 'Leave it alone.', option: 'protectPaths' },
      'lift the protection with an entry such as "!.git" in protectPaths',
    ),
  );
  const needed = new Set<string>();
  for (const { path, after } of changes) if (after && scope.isWritable(path)) listNewAncestors(path, needed);
  await refuse(
    ({ path, before }) => !scope.isWritable(path) && !(needed.has(path) && !before),
    "the path is outside the context's writePaths",
    advise(
      { tool: `Write only to ${quotePaths(['$TMPDIR', ...(scope.writePaths ?? [])])}.`, option: 'writePaths' },
      'widen writePaths',
    ),
  );
  await refuse(
    ({ before, after, hidden }) => (before?.type === 'special' && !hidden) || after?.type === 'special',
    'FIFOs, sockets and devices cannot be committed',
    { hint: 'Make them under $TMPDIR, or remove them before the tool ends.' },
  );
  const find = createOutcomeFinder(changes, base);
  await refuse(
    ({ path, after }) => after?.target !== undefined && !staysInside(base.root, path, after.target, find),
    'the link points outside the sandbox, or could come to',
    { hint: 'Link to a path inside the sandbox, with ".." only at the start, or copy the file.' },
  );
}

/** A ".." after a name climbs from wherever that name leads, so a later call could turn the link outward. */
function staysInside(root: string, path: string, target: string, find: (path: string) => Content | undefined): boolean {
  const names = target.split('/').filter((name) => name !== '.');
  if (names.some((name, index) => name === '..' && index > 0 && names[index - 1] !== '..')) return false;
  return resolveInside(root, target.startsWith('/') ? target : childOf(parentOf(path), target), find) !== undefined;
}

function createOutcomeFinder(changes: Change[], base: Tree): (path: string) => Content | undefined {
  const outcomes = new Map(changes.map(({ path, after }) => [path, after]));
  const find = createFinder(base);
  return (path) => (outcomes.has(path) ? outcomes.get(path) : find(path));
}

/** The digest counts only if the file is still the one that the call saw. A rival's bytes could equal the call's own. */
async function hashBefore(change: Change, before: NonNullable<Change['before']>, base: Tree): Promise<void> {
  const sha256 = await hashIfReadable(base.locate(change.path));
  const current = base.stat(change.path);
  // Reading a file that its owner may not read moves its `ctime`.
  const expected = before.mode & 0o400 ? before : { ...before, ctimeMs: current?.ctimeMs };
  change.before = { ...before, sha256 };
  change.stale = !current || !isSameVersion(current, expected);
}
