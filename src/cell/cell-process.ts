import { Refusal } from '../base/errors.js';
import { advise } from '../base/hints.js';
import type { Supervision } from '../sandbox/backend.js';
import type { Report } from './reports.js';

/** The host's handle on a cell's processes, whatever started them. `spawn-process.ts` makes one. */
export interface CellProcess {
  readonly pid: number;
  /** Resolves when every process of the cell is dead and all that they wrote to the host has been read. */
  readonly exited: Promise<Exit>;
  /** True from the moment that the first process ends, which is before `exited` resolves. */
  readonly hasExited: boolean;
  readonly wasKilled: boolean;
  /** Finds the cell's other processes. Called once, when the runner is up. */
  supervise(): Supervision;
  /** What the cell has written so far still goes to the listener before this one. */
  listen(listener: CellListener): void;
  /** Gives the runner one line on its descriptor 3. */
  send(line: string, done?: () => void): void;
  keepHostAlive(keeps: boolean): void;
  kill(): void;
}

export interface Exit {
  code: number | null;
  signal: string | null;
}

export interface CellListener {
  /** The chunk's memory is used again after the call. */
  output(chunk: Buffer, stream: 'stdout' | 'stderr'): void;
  report(report: Report, bytes: number): void;
  /** The cell wrote something that is no report to its descriptor 4. */
  malformed(problem: string): void;
}

export function refuseStart(problem: string): Refusal {
  return new Refusal({
    code: 'unavailable',
    message: `The interpreter did not start in the sandbox: ${problem}`,
    ...advise(
      { host: 'It must be Python 3.9, Node 20 or Bash 3.2, or later.', option: 'readPaths' },
      'If it needs files outside its installation, add them to readPaths.',
    ),
  });
}
