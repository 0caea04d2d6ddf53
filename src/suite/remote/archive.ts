import { hash } from 'node:crypto';
import fs from 'node:fs/promises';
import { z } from 'zod';
import { readBytes } from '../../files/file-bytes.js';
import { encodePath, isTreePath } from '../../files/paths.js';
import { type DiskFolder, findUncopyable, type Folder } from '../files/folder.js';
import { MAX_ENTRIES, type SnapshotEntry } from '../files/snapshot.js';

// A folder as one blob: a line of JSON that lists its entries, then the bytes of its files in that order. It has no
// times or owners, so the same content gives the same digest.

export async function packFolder(folder: DiskFolder): Promise<Buffer> {
  const listing = [];
  const contents = [];
  for (const [path, { type, mode, target }] of folder.entries) {
    const bytes = type === 'file' ? await readBytes(folder.locate(path)) : Buffer.alloc(0);
    listing.push({ path, type, mode: mode & 0o777, size: bytes.length, target });
    contents.push(bytes);
  }
  return Buffer.concat([Buffer.from(`${JSON.stringify(listing)}\n`), ...contents]);
}

/** Anyone who can reach the server may have written the blob. */
export function unpackFolder(blob: Buffer): Folder {
  let at = blob.indexOf('\n') + 1;
  const entries = new Map<string, SnapshotEntry>();
  const contents = new Map<string, Buffer>();
  for (const { path, type, mode, size, target } of listingSchema.parse(JSON.parse(blob.toString('utf8', 0, at)))) {
    const bytes = blob.subarray(at, (at += size));
    const facts = { file: { size, sha256: hash('sha256', bytes) }, symlink: { target }, directory: {} }[type];
    entries.set(path, { type, mode, ...facts });
    contents.set(path, bytes);
  }
  const problem = at === blob.length ? findUncopyable(entries) : 'the sizes do not add up.';
  if (problem) throw new Error(`In an archive, ${problem}`);
  return {
    entries,
    copyFile: (path, target) => fs.writeFile(encodePath(target), contents.get(path) ?? '', { flag: 'wx' }),
  };
}

const listingSchema = z
  .array(
    z.strictObject({
      path: z.string().refine(isTreePath, 'must be a path inside the folder'),
      type: z.enum(['file', 'directory', 'symlink']),
      mode: z.int().min(0).max(0o777),
      size: z.int().nonnegative(),
      target: z.string().optional(),
    }),
  )
  .max(MAX_ENTRIES);
