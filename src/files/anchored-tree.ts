import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { hasCode } from '../base/errors.js';
import { readEntry, readNames } from './disk-tree.js';
import { type Entry, isDirectory } from './entry.js';
import { createPace } from './pace.js';
import { childOf, encodePath, parentOf } from './paths.js';
import type { Tree } from './tree.js';

/** Linux's. It opens nothing that could block or act, and needs no permission on the file. */
export const O_PATH = 0o10000000;
const { O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK } = fs.constants;
/** What a step meets when a tool has changed the name under it, or keeps it closed. */
const RACES = ['ENOENT', 'ENOTDIR', 'EISDIR', 'ELOOP', 'EINVAL', 'EEXIST', 'ENOTEMPTY', 'EACCES', 'EAGAIN', 'ETXTBSY'];
/** A tool can refill a folder for as long as it is being emptied. */
const MAX_REMOVED_FOLDERS = 1_000_000;

/**
 * A tree in which a tool's processes are at work, on Linux. They can put a link in the place of any name at any moment,
 * so no call here gives the kernel more than one name of theirs, and none follows it: each folder is a descriptor that
 * was opened from the one above. A tool can move such a folder only to where it may write anyway.
 */
export class AnchoredTree implements Tree, Disposable {
  /** From the root down to the folder that was last used. */
  private readonly chain: { name: string; fd: number }[] = [];
  private at?: string;

  /** No tool can replace `root`. With `force`, what the host's user owns is reached even where its mode forbids that. */
  constructor(
    readonly root: string,
    private readonly force = true,
  ) {}

  /** Holds only until the next call, and only for one that follows no link. */
  locate(path: string): string {
    return this.atName(path, (name) => name) ?? '';
  }

  stat(path: string): Entry | undefined {
    return this.atName(path, readEntry);
  }

  list(folder: string): string[] {
    const fd = this.enter(folder);
    return (fd === undefined ? undefined : this.attempt(fd, () => readNames(nameHandle(fd)))) ?? [];
  }

  /** Runs a call that follows no link at the path's last name. Gives nothing if it lost a race. */
  atName<T>(path: string, act: (name: string) => T): T | undefined {
    const folder = this.enter(parentOf(path));
    const name = path.slice(path.lastIndexOf('/') + 1) || '.';
    return folder === undefined ? undefined : this.attempt(folder, () => act(`${nameHandle(folder)}/${name}`));
  }

  /** Runs a call on what the path names, through a handle that leads to nothing else. Gives nothing if that is of another type. */
  atHandle<T>(path: string, type: 'file' | 'directory', act: (handle: string) => T): T | undefined {
    const fd = this.atName(path, (name) => fs.openSync(encodePath(name), O_PATH | O_NOFOLLOW));
    if (fd === undefined) return undefined;
    try {
      const stats = fs.fstatSync(fd);
      return (type === 'file' ? stats.isFile() : stats.isDirectory())
        ? this.attempt(fd, () => act(nameHandle(fd)))
        : undefined;
    } finally {
      fs.closeSync(fd);
    }
  }

  /** The caller closes the descriptor. */
  openFile(path: string, access: 'O_RDONLY' | 'O_RDWR'): number | undefined {
    return this.atHandle(path, 'file', (handle) => fs.openSync(handle, fs.constants[access] | O_NONBLOCK));
  }

  /** Removes a path with all below it. Folders are moved up before they are emptied, so depth costs nothing. */
  async remove(path: string): Promise<void> {
    const pace = createPace();
    const unlink = (name: string): void => fs.unlinkSync(encodePath(name));
    if (!isDirectory(this.stat(path))) return this.atName(path, unlink);
    const folders = [path];
    for (let index = 0; index < Math.min(folders.length, MAX_REMOVED_FOLDERS); index++) {
      const folder = folders[index] as string;
      for (const inner of this.list(folder).map((name) => childOf(folder, name))) {
        if (!isDirectory(this.stat(inner))) this.atName(inner, unlink);
        else folders.push(index === 0 ? inner : this.hoist(inner, path));
        await pace();
      }
      if (index > 0) this.removeFolder(folder);
    }
    this.removeFolder(path);
  }

  /** Leaves one that is not empty. */
  removeFolder(path: string): void {
    this.atName(path, (name) => fs.rmdirSync(encodePath(name)));
  }

  [Symbol.dispose](): void {
    this.leave(0);
  }

  private hoist(folder: string, top: string): string {
    const name = randomUUID();
    // A folder that changes its parent must be writable.
    for (const each of [top, folder]) this.atHandle(each, 'directory', (handle) => fs.chmodSync(handle, 0o700));
    this.atHandle(top, 'directory', (handle) =>
      this.atName(folder, (from) => fs.renameSync(encodePath(from), `${handle}/${name}`)),
    );
    return childOf(top, name);
  }

  private enter(folder: string): number | undefined {
    const { chain } = this;
    if (folder === this.at) return chain.at(-1)?.fd;
    const names = [this.root, ...(folder ? folder.split('/') : [])];
    const parting = chain.findIndex(({ name }, index) => name !== names[index]);
    this.leave(parting < 0 ? chain.length : parting);
    for (const name of names.slice(chain.length)) {
      const above = chain.at(-1)?.fd;
      const path = above === undefined ? name : `${nameHandle(above)}/${name}`;
      const fd = this.attempt(above, () => fs.openSync(encodePath(path), O_PATH | O_DIRECTORY | O_NOFOLLOW));
      if (fd === undefined) return undefined;
      chain.push({ name, fd });
    }
    this.at = folder;
    return chain.at(-1)?.fd;
  }

  private leave(depth: number): void {
    this.at = undefined;
    for (const { fd } of this.chain.splice(depth)) fs.closeSync(fd);
  }

  /** `fd` is the file or folder whose mode decides. */
  private attempt<T>(fd: number | undefined, act: () => T, mayForce = this.force): T | undefined {
    try {
      return act();
    } catch (error) {
      if (!hasCode(error, ...RACES)) throw error;
      if (!mayForce || fd === undefined || !hasCode(error, 'EACCES')) return undefined;
    }
    const { mode } = fs.fstatSync(fd);
    fs.chmodSync(nameHandle(fd), mode | 0o700);
    try {
      return this.attempt(fd, act, false);
    } finally {
      fs.chmodSync(nameHandle(fd), mode);
    }
  }
}

function nameHandle(fd: number): string {
  return `/proc/self/fd/${fd}`;
}
