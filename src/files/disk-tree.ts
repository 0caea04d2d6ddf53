import fs from 'node:fs';
import { hasCode } from '../base/errors.js';
import type { Entry } from './entry.js';
import { withAccess } from './owner-access.js';
import { decodeName, encodePath, parentOf } from './paths.js';
import type { Tree } from './tree.js';

export class DiskTree implements Tree {
  /** With `force`, what the host's user owns is read even where its mode forbids that. */
  constructor(
    readonly root: string,
    private readonly force = true,
  ) {}

  locate(path: string): string {
    return path ? `${this.root}/${path}` : this.root;
  }

  stat(path: string): Entry | undefined {
    const file = this.locate(path);
    return this.read(parentOf(file), () => readEntry(file));
  }

  list(folder: string, max?: number): string[] {
    const file = this.locate(folder);
    const names = this.read(file, () => (max === undefined ? readNames(file) : readSomeNames(file, max)));
    return names ?? [];
  }

  private read<T>(file: string, action: () => T): T | undefined {
    try {
      return this.force ? withAccess([file], action) : action();
    } catch (error) {
      // What the host's user cannot see, a tool cannot see either.
      if (hasCode(error, 'ENOENT', 'ENOTDIR', 'EACCES')) return undefined;
      throw error;
    }
  }
}

/** For a full path. */
export function statFile(file: string): Entry | undefined {
  return new DiskTree('').stat(file.slice(1));
}

export function readEntry(file: string): Entry | undefined {
  const stats = fs.lstatSync(encodePath(file), { throwIfNoEntry: false });
  if (!stats) return undefined;
  const { uid, gid, size, mtimeMs, ino, ctimeMs, birthtimeMs, nlink } = stats;
  const type = stats.isFile()
    ? 'file'
    : stats.isDirectory()
      ? 'directory'
      : stats.isSymbolicLink()
        ? 'symlink'
        : 'special';
  const target = type === 'symlink' ? decodeName(fs.readlinkSync(encodePath(file), 'buffer')) : undefined;
  return { type, mode: stats.mode & 0o7777, uid, gid, size, mtimeMs, ino, ctimeMs, birthtimeMs, nlink, target };
}

export function readNames(folder: string): string[] {
  const plain = fs.readdirSync(encodePath(folder));
  if (!plain.some((name) => name.includes('\uFFFD'))) return plain;
  return fs.readdirSync(encodePath(folder), 'buffer').map(decodeName);
}

function readSomeNames(folder: string, max: number): string[] {
  const names = [];
  const handle = fs.opendirSync(encodePath(folder), { encoding: 'buffer' as BufferEncoding });
  try {
    for (let next = handle.readSync(); next && names.length < max; next = handle.readSync()) {
      names.push(decodeName(next.name as unknown as Buffer));
    }
  } finally {
    handle.closeSync();
  }
  return names;
}
