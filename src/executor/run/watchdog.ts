import fs from 'node:fs';
import { DiskTree } from '../../workspace/tree/disk-tree.js';
import { walk } from '../../workspace/tree/tree.js';
import type { Cell } from '../cell/cell.js';

/** With `force`, for a cell that is dead, folders that it closed are opened. */
export async function measureScratch({ folder }: Cell, stdinBytes: number, force: boolean): Promise<number> {
  // A tool can open its stdin again, for writing.
  let bytes = Math.max(0, (fs.statSync(`${folder}/stdin`, { throwIfNoEntry: false })?.size ?? 0) - stdinBytes);
  await walk(new DiskTree(`${folder}/scratch`, force), '', (_, entry) => {
    // A file that is removed just as it is looked up has no links.
    if (entry.type === 'file') bytes += entry.size / Math.max(1, entry.nlink);
    return true;
  });
  return bytes;
}
