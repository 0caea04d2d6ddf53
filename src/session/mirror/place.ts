import fs from 'node:fs';
import { hasCode } from '../../base/errors.js';
import type { AnchoredTree } from '../../files/anchored-tree.js';
import { type Entry, toFileTime } from '../../files/entry.js';
import { overwriteBytes } from '../../files/file-bytes.js';
import { encodePath } from '../../files/paths.js';
import { create, removeFile } from '../../workspace/commit/edits.js';

// The calls that put something of the directory's into a live mirror. A process that gets in the way makes them do nothing.

export function placeFolder(copy: AnchoredTree, path: string, mode: number): void {
  copy.atName(path, (name) => fs.mkdirSync(encodePath(name), 0o700));
  copy.atHandle(path, 'directory', (handle) => fs.chmodSync(handle, mode));
}

/** Inside its inode, or a process that has the file open would go on with the dead one. Returns whether it could. */
export async function overwriteFile(
  copy: AnchoredTree,
  path: string,
  { mode, mtimeMs }: Entry,
  source: string,
): Promise<boolean> {
  const fd = copy.openFile(path, 'O_RDWR');
  if (fd === undefined) return false;
  try {
    await overwriteBytes(source, fd);
    const time = toFileTime(mtimeMs);
    fs.futimesSync(fd, time, time);
    fs.fchmodSync(fd, mode & 0o777);
    return true;
  } catch (error) {
    if (hasCode(error, 'EACCES')) return false;
    throw error;
  } finally {
    fs.closeSync(fd);
  }
}

/** Makes a file or a link at `next`, which no tool can reach, and moves it in. */
export async function placeAnew(
  copy: AnchoredTree,
  path: string,
  entry: Entry,
  source: string,
  next: string,
): Promise<void> {
  const own = { ...entry, mode: entry.mode & 0o777, uid: process.geteuid?.() ?? 0, gid: process.getegid?.() ?? 0 };
  removeFile(next);
  await create(next, own, source).catch((error: unknown) => {
    if (!hasCode(error, 'EACCES')) throw error;
    return create(next, { ...own, mode: 0 });
  });
  copy.atName(path, (name) => fs.renameSync(next, encodePath(name)));
}
