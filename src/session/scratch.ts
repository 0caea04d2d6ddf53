import fs from 'node:fs';
import { AnchoredTree } from '../files/anchored-tree.js';
import { isTooDeep } from '../files/change-set.js';
import { walk } from '../files/tree.js';

/** File times run on a coarser clock than `Date.now()`. */
const CLOCK_LAG_MS = 10;
const FEW_PATHS = 32;

interface Found {
  path: string;
  bytes: number;
  ctimeMs: number;
}

/** A session's `$TMPDIR` and `$HOME`, whose files add up over its calls. */
export class Scratch {
  /** At the last walk, and the most that the disk has had free since. */
  private known = { bytes: 0, paths: 0, freeBytes: 0, mostFreeBytes: 0 };

  constructor(
    private readonly folder: string,
    private readonly maxBytes: number,
  ) {}

  /** Few files are walked if the disk's free space has moved, and many if it has fallen enough. The watchdog finds the rest. */
  async isOverLimit(otherBytes = 0): Promise<boolean> {
    const [{ known }, maxBytes] = [this, this.maxBytes - otherBytes];
    const { bfree, bsize } = fs.statfsSync(this.folder);
    const freeBytes = bfree * bsize;
    known.mostFreeBytes = Math.max(known.mostFreeBytes, freeBytes);
    const mayBeOver = known.bytes + known.mostFreeBytes - freeBytes > maxBytes;
    if (!mayBeOver && (known.paths > FEW_PATHS || freeBytes === known.freeBytes)) return false;
    using tree = new AnchoredTree(this.folder);
    const { files, paths } = await listFiles(tree);
    this.known = { bytes: sum(files), paths, freeBytes, mostFreeBytes: freeBytes };
    return this.known.bytes > maxBytes;
  }

  /** Removes the files written since a time, and then the latest until the rest fit. Returns whether there were any. */
  async clear(sinceMs: number): Promise<boolean> {
    using tree = new AnchoredTree(this.folder);
    const files = (await listFiles(tree)).files.sort((left, right) => right.ctimeMs - left.ctimeMs);
    let [bytes, hasRemoved] = [sum(files), false];
    for (const file of files) {
      if (file.ctimeMs < sinceMs - CLOCK_LAG_MS && bytes <= this.maxBytes) break;
      await tree.remove(file.path);
      [bytes, hasRemoved] = [bytes - file.bytes, true];
    }
    // So that the next look is a walk.
    this.known.bytes = Infinity;
    return hasRemoved;
  }
}

/** Without the record of Bash's variables. A path that is too deep counts as the latest. */
async function listFiles(tree: AnchoredTree): Promise<{ files: Found[]; paths: number }> {
  const files: Found[] = [];
  let paths = 0;
  await walk(tree, '', (path, { type, size, nlink, ctimeMs }) => {
    paths++;
    const isDeep = isTooDeep({ path });
    if (isDeep) files.push({ path, bytes: 0, ctimeMs: Number.MAX_VALUE });
    else if (type === 'file' && !/^state\/bash(\.([01]|trap))?$/.test(path))
      files.push({ path, bytes: size / Math.max(1, nlink), ctimeMs });
    return !isDeep;
  });
  return { files, paths };
}

function sum(files: Found[]): number {
  return files.reduce((total, { bytes }) => total + bytes, 0);
}
