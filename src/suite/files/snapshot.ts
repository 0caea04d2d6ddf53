import fs from 'node:fs';
import { withPublicErrors } from '../../base/errors.js';
import { DiskTree } from '../../files/disk-tree.js';
import type { Entry } from '../../files/entry.js';
import { hashFile } from '../../files/file-bytes.js';
import { walk } from '../../files/tree.js';
import { type FileChange, InlineToolError } from '../../index.js';
import { compareText } from '../digest.js';

/** One path of a folder. A FIFO, a socket or a device is `special`, and is never opened. */
export interface SnapshotEntry {
  type: 'file' | 'directory' | 'symlink' | 'special';
  mode: number;
  /** Of a file. */
  size?: number;
  sha256?: string;
  /** Of a link, which is never followed. */
  target?: string;
}

/** By relative path, each folder before what it holds. */
export type Snapshot = ReadonlyMap<string, SnapshotEntry>;

export type Change = Omit<FileChange, 'type'> & { type: SnapshotEntry['type'] };

export const MAX_ENTRIES = 200_000;

/** Records all that a folder holds: contents, modes, links and empty folders. */
export function snapshot(dir: string): Promise<Snapshot> {
  return withPublicErrors(() => scan(dir));
}

/** What differs between two snapshots, by path. Times and owners do not count. */
export function envDiff(before: Snapshot, after: Snapshot): Change[] {
  if (![before, after].every((each: unknown) => each instanceof Map)) {
    throw new InlineToolError('invalid-option', 'envDiff needs two snapshots, from "await snapshot(dir)".');
  }
  const changes: Change[] = [];
  for (const [path, { type }] of before) if (!after.has(path)) changes.push({ path, kind: 'deleted', type });
  for (const [path, entry] of after) {
    const old = before.get(path);
    if (old && FIELDS.every((field) => old[field] === entry[field])) continue;
    const { type, size, sha256 } = entry;
    changes.push({ path, kind: old ? 'modified' : 'added', type, ...(type === 'file' && { size, sha256 }) });
  }
  return changes.sort((left, right) => compareText(left.path, right.path));
}

const FIELDS = ['type', 'mode', 'size', 'sha256', 'target'] as const;

/** @internal */
export interface ScanOptions {
  skips?: (path: string) => boolean;
  /** Whether a file's bytes need reading. Default: all do. */
  hashes?: (path: string, size: number) => boolean;
}

/** @internal */
export async function scan(dir: string, { skips, hashes }: ScanOptions = {}): Promise<Snapshot> {
  const tree = openFolder(dir);
  const entries: [string, SnapshotEntry][] = [];
  await walk(tree, '', async (path, entry) => {
    if (skips?.(path)) return false;
    if (entries.length >= MAX_ENTRIES) {
      const message = `"${dir}" is over the limit of ${MAX_ENTRIES.toLocaleString('en')} files and folders. Keep fewer in it.`;
      throw new InlineToolError('limit', message, { paths: [dir] });
    }
    const isRead = entry.type === 'file' && (hashes?.(path, entry.size) ?? true);
    entries.push([path, { ...describe(entry), ...(isRead && { sha256: await hashFile(tree.locate(path)) }) }]);
    return true;
  });
  return new Map(entries.sort(([left], [right]) => compareText(left, right)));
}

/** @internal A walk would take a missing folder for an empty one. */
export function openFolder(dir: string): DiskTree {
  if (typeof dir !== 'string') throw new InlineToolError('invalid-option', 'Give the path of a folder, as a string.');
  if (fs.statSync(dir, { throwIfNoEntry: false })?.isDirectory()) return new DiskTree(fs.realpathSync(dir));
  throw new InlineToolError('not-found', `"${dir}" is not a folder. Check the path.`, { paths: [dir] });
}

function describe({ type, mode, size, target }: Entry): SnapshotEntry {
  return { type, mode, ...(type === 'file' && { size }), ...(type === 'symlink' && { target }) };
}
