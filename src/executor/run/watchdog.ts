import fs from 'node:fs';
import type { Supervision } from '../../sandbox/backend.js';
import { listIds, readProc } from '../../sandbox/processes.js';
import type { Limits } from '../../tool/limits.js';
import { DiskTree } from '../../workspace/tree/disk-tree.js';
import { walk } from '../../workspace/tree/tree.js';
import type { Cell } from '../cell/cell.js';

/** A short call ends before its first sample. */
const FIRST_SAMPLE_MS = 10;
const SAMPLE_MS = 20;
/** A walk of many files is repeated less often, so that it takes at most this share of the host's time. */
const WALK_SHARE = 0.2;
const MOST_DESCRIPTORS = 1024;

export type Resource = 'maxMemoryBytes' | 'maxProcesses' | 'maxWriteBytes';

/** Samples a running cell's totals, which no per-process limit of the kernel covers. Returns the function that stops it. */
export function startWatchdog(
  cell: Cell,
  supervision: Supervision,
  limits: Limits,
  stdinBytes: number,
  onExcess: (resource: Resource) => void,
): () => void {
  let processes: string[] = [];
  let isStopped = false;
  const sampleProcesses = (): void => {
    processes = supervision.listProcesses();
    if (processes.length > limits.maxProcesses) onExcess('maxProcesses');
    // Summed RSS counts a shared page once for each process. PSS does not, but costs more to read.
    else if (['status', 'smaps_rollup'].every((file) => sumMemory(processes, file) > limits.maxMemoryBytes))
      onExcess('maxMemoryBytes');
    timers[0] = setTimeout(sampleProcesses, SAMPLE_MS);
  };
  const sampleFiles = async (): Promise<void> => {
    const start = performance.now();
    // Files change under these walks. What they miss is counted by the last one, after the cell is dead.
    const sizes = await Promise.allSettled([cell.stage.measure(), measureScratch(cell, stdinBytes, false)]);
    if (isStopped) return;
    const bytes = sizes.reduce(
      (sum, size) => sum + (size.status === 'fulfilled' ? size.value : 0),
      measureUnlinked(processes),
    );
    if (bytes > limits.maxWriteBytes) onExcess('maxWriteBytes');
    timers[1] = setTimeout(() => void sampleFiles(), Math.max(SAMPLE_MS, (performance.now() - start) / WALK_SHARE));
  };
  const timers = [setTimeout(sampleProcesses, FIRST_SAMPLE_MS), setTimeout(() => void sampleFiles(), SAMPLE_MS)];
  return () => {
    isStopped = true;
    timers.forEach(clearTimeout);
  };
}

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

function sumMemory(processes: string[], file: string): number {
  const read = (folder: string, name: string): string | undefined =>
    /^(?:VmRSS|Pss):\s*(\d+)/m.exec(readProc(`${folder}/${name}`) ?? '')?.[1];
  const readAny = (folder: string): string | undefined =>
    read(folder, file) ??
    // A process can hide its PSS, and one whose first thread has ended shows its memory only under the others.
    read(folder, 'status') ??
    listIds(`${folder}/task`)
      .map((id) => read(`${folder}/task/${id}`, 'status'))
      .find(Boolean);
  return processes.reduce((sum, folder) => sum + 1024 * Number(readAny(folder) ?? 0), 0);
}

/** Files that are open but have no name, as temporary files and memfds are. */
function measureUnlinked(processes: string[]): number {
  const sizes = new Map<string, number>();
  for (const folder of processes) {
    for (const fd of listIds(`${folder}/fd`).slice(0, MOST_DESCRIPTORS)) {
      try {
        const stats = fs.statSync(`${folder}/fd/${fd}`);
        if (stats.isFile() && stats.nlink === 0) sizes.set(`${stats.dev}:${stats.ino}`, stats.size);
      } catch {
        continue;
      }
    }
  }
  return [...sizes.values()].reduce((sum, size) => sum + size, 0);
}
