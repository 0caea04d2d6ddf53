import fs from 'node:fs';
import { AnchoredTree } from '../files/anchored-tree.js';
import { isTooDeep } from '../files/change-set.js';
import { walk } from '../files/tree.js';

/** File times run on a coarser clock than `Date.now()`. */
const CLOCK_LAG_MS = 10;

interface Found {
  path: string;
  bytes: number;
  ctimeMs: number;
}

/** A session's `$TMPDIR` and `$HOME`, whose files add up over its calls. */
export class Scratch {
  /** At the last walk. */
  private known: { bytes: number; freeBytes: number };

  constructor(
    private readonly folder: string,
    private readonly maxBytes: number,
  ) {
    this.known = { bytes: 0, freeBytes: this.readFreeBytes() };
  }

  /** A cache of many files is walked only once the disk has lost enough. What that misses, the watchdog finds. */
  async isOverLimit(): Promise<boolean> {
    const { known, maxBytes } = this;
    const freeBytes = this.readFreeBytes();
    known.freeBytes = Math.max(known.freeBytes, freeBytes);
    if (known.bytes + known.freeBytes - freeBytes <= maxBytes) return false;
    using tree = new AnchoredTree(this.folder);
    this.known = { bytes: sum(await listFiles(tree)), freeBytes };
    return this.known.bytes > maxBytes;
  }

  /** Removes the files written since a time, and then the latest until the rest fit. Returns whether there were any. */
  async clear(sinceMs: number): Promise<boolean> {
    using tree = new AnchoredTree(this.folder);
    const files = (await listFiles(tree)).sort((left, right) => right.ctimeMs - left.ctimeMs);
    let [bytes, hasRemoved] = [sum(files), false];
    for (const file of files) {
      if (file.ctimeMs < sinceMs - CLOCK_LAG_MS && bytes <= this.maxBytes) break;
      await tree.remove(file.path);
      [bytes, hasRemoved] = [bytes - file.bytes, true];
    }
    this.known = { bytes, freeBytes: this.readFreeBytes() };
    return hasRemoved;
  }

  private readFreeBytes(): number {
    const { bfree, bsize } = fs.statfsSync(this.folder);
    return bfree * bsize;
  }
}

/** Without the record of Bash's variables. A path that is too deep counts as the latest. */
async function listFiles(tree: AnchoredTree): Promise<Found[]> {
  const files: Found[] = [];
  await walk(tree, '', (path, { type, size, nlink, ctimeMs }) => {
    const isDeep = isTooDeep({ path });
    if (isDeep) files.push({ path, bytes: 0, ctimeMs: Number.MAX_VALUE });
    else if (type === 'file' && !/^state\/bash(\.[01])?$/.test(path))
      files.push({ path, bytes: size / Math.max(1, nlink), ctimeMs });
    return !isDeep;
  });
  return files;
}

function sum(files: Found[]): number {
  return files.reduce((total, { bytes }) => total + bytes, 0);
}
