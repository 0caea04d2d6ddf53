import { basename } from 'node:path';
import type { Consumption } from '../cell/job/usage.js';
import { readSize } from '../cell/watchdog/memory.js';
import { Meter } from '../cell/watchdog/meter.js';
import type { ProcessTree } from '../sandbox/process-tree.js';
import { readProc } from '../sandbox/processes.js';

/** One call's share of what a session's processes take. It starts now. */
export class TurnMeter {
  /** For the watchdog, which reads on while the call runs. */
  readonly meter: Meter;
  private readonly cpuBeforeMs?: number;
  private readonly statusFile?: string;
  private readonly peakBeforeBytes: number;

  constructor(tree: ProcessTree, processes: string[], interpreter: number | undefined) {
    this.meter = new Meter(tree);
    this.meter.readCpu(processes);
    this.cpuBeforeMs = this.meter.cpuMs;
    const folder = processes.find((each) => Number(basename(each)) === interpreter);
    this.statusFile = folder && `${folder}/status`;
    this.peakBeforeBytes = this.readInterpreter();
  }

  /** `list` gives nothing if the cell is dead. Never throws. */
  end(list: () => string[]): Consumption {
    const { meter, cpuBeforeMs } = this;
    try {
      const processes = list();
      meter.readCpu(processes);
      // The kernel's mark is of the interpreter's whole life, so it is this call's only if it has risen.
      const peakBytes = processes.length > 0 ? this.readInterpreter() : 0;
      if (peakBytes > this.peakBeforeBytes) meter.noteMemory(peakBytes);
    } catch {
      // With no descriptor to spare, the earlier readings stand.
    }
    const cpuMs = meter.cpuMs === undefined || cpuBeforeMs === undefined ? null : meter.cpuMs - cpuBeforeMs;
    return { cpuMs, peakMemoryBytes: meter.peakBytes ?? null };
  }

  /** Notes what it holds now, and returns the most that it ever held. */
  private readInterpreter(): number {
    const status = (this.statusFile && readProc(this.statusFile)) ?? '';
    this.meter.noteMemory(readSize(status, 'VmRSS'));
    return readSize(status, 'VmHWM');
  }
}
