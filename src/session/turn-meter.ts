import type { Consumption } from '../cell/job/job.js';
import { readSize } from '../cell/watchdog/memory.js';
import { Meter, TICK_MS } from '../cell/watchdog/meter.js';
import type { ProcessTree } from '../sandbox/process-tree.js';
import { readProc } from '../sandbox/processes.js';
import { type Member, readMember } from '../sandbox/tree-members.js';

/** One call's share of what a session's processes take. It starts now. */
export class TurnMeter {
  /** For the watchdog, which reads on while the call runs. */
  readonly meter: Meter;
  private readonly start = performance.now();
  private readonly before: { interpreter?: Member; cpuMs?: number; peakBytes: number };

  constructor(tree: ProcessTree, processes: string[], interpreterPid: number | undefined) {
    this.meter = new Meter(tree);
    const interpreter = this.meter.readCpu(processes).find(({ pid }) => pid === interpreterPid);
    this.before = { interpreter, cpuMs: this.meter.cpuMs, peakBytes: this.readMemory(interpreter) };
  }

  /** `list` is absent if the cell is dead. Never throws. */
  end(list?: () => string[]): Consumption {
    const { meter, before } = this;
    let cpuMs: number | undefined;
    try {
      const interpreter = list && before.interpreter && readMember(before.interpreter.folder);
      // The kernel's mark is of the interpreter's whole life, so it is this call's only if it has risen.
      const peakBytes = this.readMemory(interpreter);
      if (peakBytes > before.peakBytes) meter.noteMemory(peakBytes);
      // In less than a tick the others have taken too little to show, and a look at all would slow so brief a call.
      if (interpreter && before.interpreter && performance.now() - this.start < TICK_MS)
        cpuMs = TICK_MS * (interpreter.cpuTicks - before.interpreter.cpuTicks);
      else meter.readCpu(list?.() ?? []);
    } catch {
      // With no descriptor to spare, the earlier readings stand.
    }
    if (meter.cpuMs !== undefined && before.cpuMs !== undefined) cpuMs ??= meter.cpuMs - before.cpuMs;
    return { cpuMs: cpuMs ?? null, peakMemoryBytes: meter.peakBytes ?? null };
  }

  /** Notes what it holds now, and returns the most that it ever held. */
  private readMemory(interpreter: Member | undefined): number {
    const status = (interpreter && readProc(`${interpreter.folder}/status`)) ?? '';
    this.meter.noteMemory(readSize(status, 'VmRSS'));
    return readSize(status, 'VmHWM');
  }
}
