import fs from 'node:fs';
import { posix } from 'node:path';
import type { Entry } from '../../files/entry.js';
import { copyBytes } from '../../files/file-bytes.js';
import { encodePath } from '../../files/paths.js';
import { resolveInside } from '../../files/resolve-inside.js';
import { InlineToolError } from '../../index.js';
import { openFolder, scan, type ScanOptions, type Snapshot } from './snapshot.js';

/** A fixture or a skill, on this disk or in an archive, ready to be laid out in a new directory. */
export interface Folder {
  entries: Snapshot;
  /** Makes `target`, which must not exist, with the bytes of one of the files. */
  copyFile(path: string, target: string): Promise<void>;
}

export interface DiskFolder extends Folder {
  locate(path: string): string;
}

export async function readFolder(dir: string, options?: ScanOptions): Promise<DiskFolder> {
  const tree = openFolder(dir);
  const entries = await scan(dir, options);
  const locate = (path: string): string => tree.locate(path);
  return { entries, locate, copyFile: (path, target) => copyBytes(locate(path), target) };
}

/** A fixture that is the project's own folder would otherwise change with every run that is stored. */
export async function readFixture(dir: string, { hashes }: ScanOptions = {}): Promise<DiskFolder> {
  const folder = await readFolder(dir, { hashes, skips: (path) => path === '.assay' });
  const problem = findUncopyable(folder.entries);
  if (problem) throw new InlineToolError('invalid-file', `In the fixture "${dir}", ${problem}`, { paths: [dir] });
  return folder;
}

/** A copy of a link that leaves its folder would be shared by all attempts, and lead elsewhere on another machine. */
export function findUncopyable(entries: Snapshot): string | undefined {
  for (const [path, { type }] of entries) {
    if (type === 'special') return `${JSON.stringify(path)} is a FIFO, a socket or a device. Remove it.`;
    if (type === 'symlink' && leadsOutside(entries, path)) {
      return `the link ${JSON.stringify(path)} leads outside. Make it a relative link inside, or a copy.`;
    }
  }
  return undefined;
}

export function leadsOutside(entries: Snapshot, path: string): boolean {
  // No absolute target lies inside this root, since no path holds a NUL.
  return resolveInside('/\0', path, (step) => entries.get(step) as Entry | undefined) === undefined;
}

export function measureFolder({ entries }: Folder): number {
  return [...entries.values()].reduce((sum, { size = 0 }) => sum + size, 0);
}

/** Every step makes a new name below a folder that an earlier step made, so nothing is written through a link. */
export async function layOut(folder: Folder, dir: string): Promise<void> {
  const made = new Set(['.']);
  const modes: [string | Buffer, number][] = [];
  for (const [path, { type, mode, target = '' }] of folder.entries) {
    if (!made.has(posix.dirname(path))) throw new Error(`${JSON.stringify(path)} does not lie in a folder.`);
    const file = encodePath(`${dir}/${path}`);
    if (type === 'directory') {
      fs.mkdirSync(file);
      made.add(path);
    } else if (type === 'symlink') fs.symlinkSync(encodePath(target), file);
    else if (type === 'file') await folder.copyFile(path, `${dir}/${path}`);
    if (type === 'directory' || type === 'file') modes.push([file, mode & 0o777]);
  }
  // A read-only folder gets its mode once it is full.
  for (const [file, mode] of modes.reverse()) fs.chmodSync(file, mode);
}
