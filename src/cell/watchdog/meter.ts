import type { ProcessTree } from '../../sandbox/process-tree.js';
import { readProc } from '../../sandbox/processes.js';
import { type Member, readMember } from '../../sandbox/tree-members.js';
import { measureMemory, readSize } from './memory.js';

const [CPU_MS, PEAK_BYTES] = [0, 1];
export const TICK_MS = 10;
const MAX_BRIEF_READS = 64;
/** Adding up memory walks page tables, and takes at most this share of a core. */
const MEMORY_SHARE = 0.05;

/** The highest readings of a cell's processes, which both threads take. Each is a lower bound of the truth. */
export class Meter {
  private nextSumAt = 0;

  /** With the `slots` of another thread's meter, it is the same meter. */
  constructor(
    private readonly tree: ProcessTree,
    readonly slots: BigInt64Array = new BigInt64Array(new SharedArrayBuffer(16)).fill(-1n),
  ) {}

  /** Since the cell started. */
  get cpuMs(): number | undefined {
    return this.load(CPU_MS);
  }

  get peakBytes(): number | undefined {
    return this.load(PEAK_BYTES);
  }

  /** Parents come first, so a child that is reaped meanwhile is missed and not counted twice. */
  readCpu(processes: string[]): Member[] {
    const { kind, root } = this.tree;
    const orphans = kind === 'plain' ? 0 : readMember(`/proc/${root}`)?.reapedTicks;
    const members = processes.flatMap((folder) => readMember(folder) ?? []);
    if (orphans !== undefined && members.length > 0)
      this.raise(CPU_MS, TICK_MS * members.reduce((sum, { cpuTicks }) => sum + cpuTicks, orphans));
    return members;
  }

  /** With the kernel's mark of each process's own peak, which suits a cell that serves one job. */
  read(processes: string[]): void {
    this.readCpu(processes);
    for (const folder of processes) this.noteMemory(readSize(readProc(`${folder}/status`) ?? '', 'VmHWM'));
  }

  /** A brief look that never throws, as before a kill: killed processes may leave no account. */
  readSome(list: () => string[]): void {
    try {
      this.read(list().slice(0, MAX_BRIEF_READS));
    } catch {
      // With no descriptor to spare, the earlier readings stand.
    }
  }

  async addUpMemory(processes: string[], sharedBytes: number): Promise<void> {
    const start = performance.now();
    if (start < this.nextSumAt) return;
    this.noteMemory(await measureMemory(processes, sharedBytes, this.peakBytes ?? 0));
    this.nextSumAt = start + (performance.now() - start) / MEMORY_SHARE;
  }

  noteMemory(bytes: number): void {
    if (bytes > 0) this.raise(PEAK_BYTES, bytes);
  }

  private load(slot: number): number | undefined {
    const value = Number(Atomics.load(this.slots, slot));
    return value < 0 ? undefined : value;
  }

  private raise(slot: number, value: number): void {
    if (value > (this.load(slot) ?? -1)) Atomics.store(this.slots, slot, BigInt(Math.round(value)));
  }
}
