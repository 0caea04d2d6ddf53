import fs from 'node:fs';
import { isShortage } from '../../base/errors.js';
import { createPace } from '../../files/pace.js';
import { listIds, readProc } from '../../sandbox/processes.js';
import { findLiveThread, readSize } from './memory.js';

/** A shared mapping of a file with no name: its addresses, offset, inode and former name. */
const MAPPING = /^(\w+)-(\w+) ...s (\w+) \S+ (\d+) +(.*) \(deleted\)$/gm;
/** What the kernel calls a memfd, a shared anonymous mapping and a System V segment. */
const IN_MEMORY = /^\/(memfd:|dev\/zero( \(deleted\))?$|SYSV[\da-f]{8})/;
const CHUNK = Buffer.alloc(65_536);

interface Nameless {
  isMemory: boolean;
  bytes: number;
  /** False where only a mapping is left, which tells how large the file may be, but not how full it is. */
  isExact: boolean;
}

/**
 * Returns the function that measures what a job's processes hold open or mapped under no name: deleted files, which
 * fill the disk, and shared memory, whose pages no process's own count need show.
 */
export function followNameless(): (processes: string[]) => Promise<{ memoryBytes: number; diskBytes: number }> {
  let known = new Map<string, Nameless>();
  let minShared = readMachineShared();
  return async (processes) => {
    const pace = createPace();
    const found = new Map<string, Nameless>();
    for (const folder of processes.map(findLiveThread)) {
      for await (const [, from, to, offset, ino, name] of listMappings(folder, pace, MAPPING, ' (deleted)')) {
        const isMemory = IN_MEMORY.test(name ?? '');
        const key = `${isMemory}:${ino ?? ''}`;
        const reach = Number(BigInt(`0x${to ?? ''}`) - BigInt(`0x${from ?? ''}`) + BigInt(`0x${offset ?? ''}`));
        // One page that is still mapped keeps the whole file.
        const bytes = Math.max(reach, found.get(key)?.bytes ?? 0, known.get(key)?.bytes ?? 0);
        if (!found.get(key)?.isExact) found.set(key, { isMemory, bytes, isExact: false });
      }
      for (const fd of listIds(`${folder}/fd`)) {
        const open = inspect(`${folder}/fd/${fd}`);
        if (open) found.set(`${open.isMemory}:${open.ino}`, open);
        await pace();
      }
    }
    known = found;
    const sum = (pick: (each: Nameless) => boolean): number =>
      [...found.values()].reduce((total, each) => total + (pick(each) ? each.bytes : 0), 0);
    // A large mapping that is hardly touched costs nothing: it holds no more than the machine has gained.
    const shared = readMachineShared();
    minShared = Math.min(minShared, shared);
    const mapped = Math.min(
      shared - minShared,
      sum(({ isMemory, isExact }) => isMemory && !isExact),
    );
    return {
      memoryBytes: mapped + sum(({ isMemory, isExact }) => isMemory && isExact),
      diskBytes: sum(({ isMemory }) => !isMemory),
    };
  };
}

/** Piece by piece, since a tool can make the list hundreds of megabytes long, and other jobs share this thread. A piece without the `clue` is not searched. */
export async function* listMappings(
  folder: string,
  pace: () => Promise<void> | undefined,
  pattern: RegExp,
  clue: string,
): AsyncGenerator<RegExpMatchArray> {
  let fd: number | undefined;
  try {
    fd = fs.openSync(`${folder}/maps`, 'r');
    for (let rest = '', size; (size = fs.readSync(fd, CHUNK)) > 0; await pace()) {
      const text = rest + CHUNK.toString('latin1', 0, size);
      const end = text.lastIndexOf('\n') + 1;
      rest = text.slice(end);
      if (text.includes(clue)) yield* text.slice(0, end).matchAll(pattern);
    }
  } catch (error) {
    if (isShortage(error)) throw error;
  } finally {
    if (fd !== undefined) fs.closeSync(fd);
  }
}

function inspect(link: string): (Nameless & { ino: number }) | undefined {
  try {
    const stats = fs.statSync(link);
    if (!stats.isFile() || stats.nlink > 0) return undefined;
    const isMemory = IN_MEMORY.test(fs.readlinkSync(link));
    return { ino: stats.ino, isMemory, bytes: isMemory ? 512 * stats.blocks : stats.size, isExact: true };
  } catch {
    return undefined;
  }
}

function readMachineShared(): number {
  const text = readProc('/proc/meminfo') ?? '';
  return readSize(text, 'Shmem') + readSize(text, 'SwapTotal') - readSize(text, 'SwapFree');
}
