import { quotePaths, Refusal } from '../base/errors.js';
import { CAPS } from '../base/limits.js';
import type { Content, Version } from './entry.js';
import { createAncestorSearch } from './paths.js';

/** One path that a call, a draft or a revert changed. */
export interface FileChange {
  /** Relative to the sandbox, with "/". */
  path: string;
  kind: 'added' | 'modified' | 'deleted';
  /** What the path is now or, once deleted, what it was. */
  type: 'file' | 'directory' | 'symlink';
  /** For a file that was added or modified. */
  size?: number;
  sha256?: string;
}

export interface Change {
  path: string;
  before?: Content & Partial<Version>;
  after?: Content;
  /** The file that holds the bytes of `after`. */
  source?: string;
  /** Someone else changed the path while the call ran. */
  stale?: boolean;
  /** Applied but not reported: an ignored path that is removed or moved with its folder. */
  hidden?: boolean;
}

export interface ChangeSet {
  /** Sorted by path. A deleted folder's contents are listed one by one. */
  changes: Change[];
  /** Files that are as they were but for their time. */
  times?: Change[];
  /** The file clock's time when the call began. A commit that landed later must not touch the same paths. */
  since?: number;
}

export function toFileChanges(changes: readonly Change[]): FileChange[] {
  return changes.flatMap(({ path, before, after, hidden }): FileChange[] => {
    const type = (after ?? before)?.type;
    if (hidden || type === undefined || type === 'special') return [];
    const kind = !before ? 'added' : after ? 'modified' : 'deleted';
    return [
      after?.type === 'file' ? { path, kind, type, size: after.size, sha256: after.sha256 } : { path, kind, type },
    ];
  });
}

/**
 * Gives each changed path its owner: the one it had, or for a new path what the kernel would give it. Root is the
 * exception: its new files go to the owner of the folder, so that a container leaves a user's checkout the user's.
 */
export function assignOwners(changes: Change[], find: (path: string) => Content | undefined): void {
  const [uid, gid] = [process.geteuid?.() ?? 0, process.getegid?.() ?? 0];
  const findFolder = createAncestorSearch(find);
  for (const change of changes) {
    if (!change.after) continue;
    const folder = findFolder(change.path);
    const inherited = uid === 0 && folder ? folder : { uid, gid: folder && folder.mode & 0o2000 ? folder.gid : gid };
    const owner = change.before ?? inherited;
    change.after = { ...change.after, uid: owner.uid, gid: owner.gid };
  }
}

export function refuseConflict(paths: string[]): Refusal {
  return new Refusal({
    code: 'conflict',
    message: `Conflict: ${quotePaths(paths)} changed in the meantime, so nothing was written.`,
    hint: 'Start again from the files as they are now.',
    paths,
  });
}

export function refuseTooManyChanges(): Refusal {
  return new Refusal({
    code: 'limit',
    limit: 'changedFiles',
    message: `The call changed more than ${CAPS.changedFiles.toLocaleString('en')} files (changedFiles); none was kept.`,
    hint: 'Split the work over several calls, or keep scratch files under $TMPDIR.',
  });
}

/** The kernel resolves a path step by step, so each level makes all work on what lies below it dearer. */
export function isTooDeep({ path, before }: Pick<Change, 'path' | 'before'>): boolean {
  return !before && path.length > 2 * CAPS.pathDepth && path.split('/').length > CAPS.pathDepth;
}

export function refuseTooDeep(): Refusal {
  return new Refusal({
    code: 'limit',
    limit: 'depth',
    message: `The call made a path more than ${CAPS.pathDepth} levels deep (depth); no change was kept.`,
    hint: 'Nest folders less deeply.',
  });
}
