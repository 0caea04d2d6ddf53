import { quotePaths, Refusal, type ToolError } from '../base/errors.js';
import { advise } from '../base/hints.js';
import { CAPS } from '../base/limits.js';
import { assignOwners, type Change, type ChangeSet, refuseTooManyChanges } from '../files/change-set.js';
import { type Content, type Entry, isSameContent, isSameTime, isSameVersion } from '../files/entry.js';
import { hashFile, hashIfReadable } from '../files/file-bytes.js';
import { createPace } from '../files/pace.js';
import { byPath, listNewAncestors } from '../files/paths.js';
import type { Scope } from '../files/scope.js';
import { createFinder, type Tree } from '../files/tree.js';
import type { FileTimes } from './file-times.js';
import { dropIgnored } from './ignored.js';
import { disguisesPython, type LinkRules, mayLinkLand, pinToFolder } from './links.js';

/** Narrows what a tool touched to what it changed and what only got a new time, and fills in digests and owners. */
export async function findRealChanges(
  { changes: touched, since }: ChangeSet,
  base: Tree,
  { scope, fileTimes }: { scope: Scope; fileTimes: FileTimes },
): Promise<Required<Pick<ChangeSet, 'changes' | 'times'>>> {
  const pace = createPace();
  const candidates = await dropIgnored(touched.sort(byPath), base, scope);
  if (candidates.length > CAPS.changedFiles) throw refuseTooManyChanges();
  const [changes, times]: [Change[], Change[]] = [[], []];
  const find = createFinder(base);
  const findOutcome = createOutcomeFinder(candidates, base);
  for (const candidate of candidates) {
    const change = candidate.stale
      ? forgiveNewTime(candidate, find(candidate.path), fileTimes, since)
      : { ...candidate };
    const { path, before, after, source } = change;
    if (after?.type === 'file' && source) {
      // Set-user-ID and set-group-ID bits never land.
      change.after = { ...after, mode: after.mode & 0o777, sha256: await hashFile(source) };
      if (before?.type === 'file' && !change.stale) await hashBefore(change, before, base);
    } else if (after?.target !== undefined && after.target !== before?.target)
      change.after = { ...after, target: pinToFolder(path, after.target, base.root, findOutcome) };
    if (change.stale || !change.before || !change.after || !isSameContent(change.before, change.after))
      changes.push({ ...change, stale: candidate.stale === true || change.stale });
    else if (source && !isSameTime(change.after, change.before))
      if (scope.isWritable(path) && !scope.isProtected(path)) times.push(change);
    await pace();
  }
  assignOwners(changes, find);
  return { changes, times };
}

/** Throws unless every change may land. This is the one place that decides it. */
export async function checkScope(
  changes: Change[],
  base: Tree,
  scope: Scope,
  pythonFolders: LinkRules['pythonFolders'],
): Promise<void> {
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
  const rules = { root: base.root, pythonFolders, find: createOutcomeFinder(changes, base) };
  await refuse(
    ({ path, after }) => after?.target !== undefined && !mayLinkLand(path, after.target, rules),
    'the link points outside the sandbox, or could come to',
    { hint: 'Link to a path inside the sandbox, with ".." only at the start, or copy the file.' },
  );
  await refuse(
    ({ path, after }) => after?.target !== undefined && disguisesPython(path, after.target),
    "the link could come to point outside the sandbox, by way of a virtualenv's interpreter",
    { hint: 'Give the link a name such as "python3". If it is to lead to a folder, end its target with "/".' },
  );
}

/** Two calls that write a file's own bytes back are no rivals, though the first one's time has landed meanwhile. */
function forgiveNewTime(change: Change, current: Entry | undefined, fileTimes: FileTimes, since?: number): Change {
  const first = current && fileTimes.findFirst(change.path, current);
  if (!first || change.before?.ino !== first.ino) return { ...change };
  const isOlderThanCall = since === undefined ? first.ctimeMs <= (change.before.ctimeMs ?? 0) : first.ctimeMs < since;
  return isOlderThanCall ? { ...change, before: current, stale: false } : { ...change };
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
