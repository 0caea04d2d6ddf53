import { posix } from 'node:path';
import { withPublicErrors } from '../../base/errors.js';
import { readBytes } from '../../files/file-bytes.js';
import { resolveInside } from '../../files/resolve-inside.js';
import { createFinder } from '../../files/tree.js';
import { InlineToolError } from '../../index.js';
import { MIB } from '../../skills/read-file.js';
import { openFolder, scan } from './snapshot.js';

/** How much `capture` reads back. */
export const CAPTURE_LIMITS: Readonly<{ maxFileBytes: number; maxTotalBytes: number }> = Object.freeze({
  maxFileBytes: 8 * MIB,
  maxTotalBytes: 64 * MIB,
});

export interface Capture {
  files: Map<string, Buffer>;
  /** Files that are there but were not read, each with the reason. What is no file of the folder is in neither map. */
  omitted: Map<string, string>;
}

/** Reads the given files of a folder, or all of them, within {@link CAPTURE_LIMITS}. No link leads it out. */
export function capture(dir: string, paths?: readonly string[]): Promise<Capture> {
  return withPublicErrors(async () => {
    if (paths !== undefined && !(Array.isArray(paths) && paths.every((path) => typeof path === 'string'))) {
      throw new InlineToolError('invalid-option', 'capture takes a list of paths, as in capture(dir, ["a.txt"]).');
    }
    const tree = openFolder(dir);
    const find = createFinder(tree);
    const result: Capture = { files: new Map(), omitted: new Map() };
    let totalBytes = 0;
    for (const path of new Set(paths ?? (await scan(dir, { hashes: () => false })).keys())) {
      const real = resolveInside(tree.root, posix.normalize(path), find);
      const entry = real ? find(real) : undefined;
      if (!real || entry?.type !== 'file') continue;
      const excess = describeExcess(entry.size, totalBytes);
      if (excess) result.omitted.set(path, excess);
      else result.files.set(path, await readBytes(tree.locate(real)));
      totalBytes += excess ? 0 : entry.size;
    }
    return result;
  });
}

function describeExcess(size: number, totalBytes: number): string | undefined {
  const { maxFileBytes, maxTotalBytes } = CAPTURE_LIMITS;
  if (size > maxFileBytes) return `its ${size} bytes are over the capture limit of ${maxFileBytes / MIB} MiB a file`;
  if (totalBytes + size > maxTotalBytes) return `it is past the capture limit of ${maxTotalBytes / MIB} MiB in all`;
  return undefined;
}
