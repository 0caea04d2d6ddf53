import fs from 'node:fs';
import { hasCode } from '../../base/errors.js';
import { type Content, toFileTime } from '../../files/entry.js';
import { copyBytes } from '../../files/file-bytes.js';
import { withAccess, withParentAccess } from '../../files/owner-access.js';
import { encodePath } from '../../files/paths.js';

// The only calls that change a sandbox or a stand-in for one. Each takes full paths whose parents are known folders.

/** Makes a new inode, so nothing comes along from the stage: no extended attribute, no hard link. */
export async function create(file: string, content: Content, source?: string): Promise<void> {
  const path = encodePath(file);
  if (content.type === 'file' && source !== undefined) await copyBytes(source, file);
  withParentAccess([file], () => {
    if (content.type === 'directory') fs.mkdirSync(path, 0o700);
    if (content.target !== undefined) fs.symlinkSync(encodePath(content.target), path);
    if (content.type === 'file' && source === undefined) fs.writeFileSync(path, '', { flag: 'wx' });
  });
  dress(file, content);
}

/** Gives a new file its owner, time and mode. */
export function dress(file: string, content: Content): void {
  const path = encodePath(file);
  withParentAccess([file], () => {
    setOwner(path, content);
    if (content.type === 'file') setTime(file, content.mtimeMs);
    if (content.type !== 'symlink') fs.chmodSync(path, content.mode);
  });
}

export function setTime(file: string, mtimeMs: number): void {
  const time = toFileTime(mtimeMs);
  withParentAccess([file], () => fs.lutimesSync(encodePath(file), time, time));
}

export function setMode(file: string, mode: number): void {
  withParentAccess([file], () => fs.chmodSync(encodePath(file), mode));
}

export function move(from: string, to: string): void {
  withParentAccess([from, to], () => fs.renameSync(encodePath(from), encodePath(to)));
}

/** Returns false where the file system or its rules allow no hard link. */
export function tryToLink(from: string, to: string): boolean {
  try {
    withParentAccess([from, to], () => fs.linkSync(encodePath(from), encodePath(to)));
    return true;
  } catch (error) {
    if (hasCode(error, 'EXDEV', 'EPERM', 'EMLINK', 'ENOTSUP', 'ENOSYS')) return false;
    throw error;
  }
}

export function removeFile(file: string): void {
  try {
    withParentAccess([file], () => fs.unlinkSync(encodePath(file)));
  } catch (error) {
    if (!hasCode(error, 'ENOENT')) throw error;
  }
}

/** Returns false if the folder is not empty. */
export function removeFolder(file: string): boolean {
  try {
    withAccess([file], () => fs.rmdirSync(encodePath(file)));
    return true;
  } catch (error) {
    if (hasCode(error, 'ENOTEMPTY', 'EEXIST')) return false;
    throw error;
  }
}

/** Only root can give a file away; anyone can keep a group that they belong to. */
function setOwner(path: string | Buffer, { uid, gid }: Content): void {
  const isRoot = process.geteuid?.() === 0;
  if ((!isRoot || uid === 0) && gid === process.getegid?.()) return;
  try {
    fs.lchownSync(path, isRoot ? uid : -1, gid);
  } catch (error) {
    if (!hasCode(error, 'EPERM', 'EINVAL')) throw error;
  }
}
