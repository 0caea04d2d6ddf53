import fs from 'node:fs';
import { dirname } from 'node:path';
import { hasCode } from '../../base/errors.js';
import { AnchoredTree, O_PATH } from '../../files/anchored-tree.js';
import { isTooDeep, refuseTooDeep } from '../../files/change-set.js';
import { DiskTree } from '../../files/disk-tree.js';
import { type Entry, isDirectory } from '../../files/entry.js';
import { decodeName, encodePath, isInside } from '../../files/paths.js';
import { type Tree, walk } from '../../files/tree.js';
import { OPENED_FOLDERS, readState, type WatchedJob } from './watched-job.js';

const CAN_LIST = 0o500;
/** Each holds a descriptor while what lies below it is walked. */
const MAX_NESTED_CLOSED = 16;

/**
 * Returns the function that measures the files that a running job has written. They change under the walk; what it
 * misses is counted by the last one, after the cell is dead.
 */
export function followWrites({
  folders,
  stdin,
  state,
  limits,
}: Pick<WatchedJob, 'folders' | 'stdin' | 'state' | 'limits'>): () => Promise<number> {
  const isShutOut = process.platform === 'linux' && process.geteuid?.() !== 0;
  let maxFreeBytes = 0;
  return async () => {
    const sizes = new Map<number, number>();
    const { bfree, bsize } = isShutOut ? fs.statfsSync(dirname(stdin.path)) : { bfree: 0, bsize: 0 };
    maxFreeBytes = Math.max(maxFreeBytes, bfree * bsize);
    // The tool can tell when a folder is opened up, so that waits until the disk has lost enough to need explaining.
    const isSuspect = maxFreeBytes - bfree * bsize > limits.maxWriteBytes;
    const measure = async (path: string, folder: WatchedJob['folders'][number], nesting: number): Promise<void> => {
      using anchored = process.platform === 'linux' ? new AnchoredTree(path, false) : undefined;
      const tree = whileRunning(anchored ?? new DiskTree(path, false), state);
      const visit = (inner: string, entry: Entry): boolean | Promise<boolean> => {
        if (entry.ctimeMs >= folder.sinceMs && isTooDeep({ path: inner })) throw refuseTooDeep();
        if (entry.type === 'file' && entry.ctimeMs >= folder.sinceMs) sizes.set(entry.ino, entry.size);
        if (!isShutOut || !isDirectory(entry) || (entry.mode & CAN_LIST) === CAN_LIST) return true;
        if (!isSuspect) return false;
        if (nesting >= MAX_NESTED_CLOSED) throw Object.assign(new Error('too deep'), { code: 'ENAMETOOLONG' });
        const below = (opened: string): Promise<void> => measure(`${opened}/.`, folder, nesting + 1);
        return whileOpened(tree.locate(inner), folder.path, state, below).then(() => false);
      };
      const top = tree.stat('');
      if (top && (await visit('', top))) await walk(tree, '', visit);
    };
    for (const folder of folders) await measure(folder.path, folder, 0).catch(unlessSwapped);
    return [...sizes.values()].reduce((sum, size) => sum + size, measureAppended(stdin));
  };
}

/** Is empty once the job is over, so that a walk of many files ends with it and takes no core from the next call. */
function whileRunning(tree: Tree, state: Int32Array): Tree {
  return {
    root: tree.root,
    locate: (path) => tree.locate(path),
    stat: (path) => (readState(state) === 'running' ? tree.stat(path) : undefined),
    list: (folder) => (readState(state) === 'running' ? tree.list(folder) : []),
  };
}

/** A tool can open its stdin again, for writing. */
export function measureAppended(stdin: WatchedJob['stdin']): number {
  return Math.max(0, (fs.statSync(stdin.path, { throwIfNoEntry: false })?.size ?? 0) - stdin.bytes);
}

/**
 * Opens up a folder that shuts its owner out, for the time of one look. The tool is running and can swap any name for
 * a link, so the mode is changed through a descriptor whose place the kernel has confirmed.
 */
async function whileOpened(
  path: string,
  root: string,
  state: Int32Array,
  look: (handle: string) => Promise<void>,
): Promise<void> {
  const fd = fs.openSync(encodePath(path), O_PATH | fs.constants.O_NOFOLLOW | fs.constants.O_DIRECTORY);
  const handle = `/proc/self/fd/${fd}`;
  Atomics.add(state, OPENED_FOLDERS, 1);
  try {
    if (readState(state) !== 'running' || !isInside(decodeName(fs.readlinkSync(handle, 'buffer')), root)) return;
    const { mode } = fs.fstatSync(fd);
    fs.chmodSync(handle, mode | CAN_LIST);
    await look(handle).finally(() => {
      if (fs.fstatSync(fd).mode === (mode | CAN_LIST)) fs.chmodSync(handle, mode);
    });
  } finally {
    Atomics.sub(state, OPENED_FOLDERS, 1);
    fs.closeSync(fd);
  }
}

function unlessSwapped(error: unknown): void {
  if (!hasCode(error, 'ENOENT', 'ENOTDIR', 'ELOOP', 'EINVAL', 'EACCES', 'EPERM')) throw error;
}
