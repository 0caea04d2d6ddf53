import { Refusal } from '../base/errors.js';
import { advise } from '../base/hints.js';
import type { Supervision } from '../sandbox/backend.js';
import type { Child, Exit } from '../sandbox/child.js';
import { killTree } from '../sandbox/process-tree.js';
import { killProcess } from '../sandbox/processes.js';
import { PipeReader } from './pipe-reader.js';
import { parseReports, type Report } from './reports.js';

/** The host's handle on a cell's processes, spawned or forked. */
export class CellProcess {
  readonly pid: number;
  /** Resolves when every process of the cell is dead and all that they wrote to the host has been read. */
  readonly exited: Promise<Exit>;
  /** True from the moment that the first process ends, which is before `exited` resolves. */
  hasExited = false;
  wasKilled = false;
  private supervision?: Supervision;
  private listener?: CellListener;
  private readonly readers: PipeReader[];

  constructor(
    private readonly child: Child,
    private readonly follow: (pid: number) => Supervision,
  ) {
    const [stdout, stderr, reports] = child.readers;
    const takeReports = parseReports(
      (report, bytes) => this.listener?.report(report, bytes),
      (problem) => this.listener?.malformed(problem),
    );
    this.pid = child.pid;
    this.readers = [
      new PipeReader(stdout, (chunk) => this.listener?.output(chunk, 'stdout')),
      new PipeReader(stderr, (chunk) => this.listener?.output(chunk, 'stderr')),
      new PipeReader(reports, takeReports),
    ];
    this.exited = this.awaitExit();
  }

  /** Finds the cell's other processes. For a spawned cell, the runner must be up. */
  supervise(): Supervision {
    return (this.supervision ??= this.follow(this.pid));
  }

  /** What the cell has written so far still goes to the listener before this one. */
  listen(listener: CellListener): void {
    if (this.listener) this.drain();
    this.listener = listener;
  }

  /** Hands the listener what the cell has written so far. */
  drain(): void {
    for (const reader of this.readers) reader.drain();
  }

  /** Slows down whoever floods a stream. */
  rest(stream: 'stdout' | 'stderr', ms: number): void {
    this.readers[stream === 'stdout' ? 0 : 1]?.rest(ms);
  }

  /** Gives the runner one line on its descriptor 3. */
  send(line: string, done?: () => void): void {
    this.child.toRunner?.write(`${line}\n`, done);
  }

  keepHostAlive(keeps: boolean): void {
    this.child.keepHostAlive(keeps);
  }

  kill(): void {
    if (this.hasExited || this.wasKilled) return;
    this.wasKilled = true;
    this.keepHostAlive(true);
    // Until it is ready, a cell has run nothing of a tool's. Its whole group goes, since bwrap's child would wait for
    // ever for a parent that was killed early; one that has left the group finds its descriptor 3 closed.
    if (this.supervision) {
      this.supervision.killRest?.();
      killTree(this.supervision.tree);
    } else killProcess(-this.pid);
    this.child.toRunner?.destroy();
  }

  /** Also for one that others have killed: the host stays alive until it has heard of the exit. */
  end(): Promise<Exit> {
    this.kill();
    return this.exited;
  }

  /** Once it has exited and the watchdog has let go of it. */
  release(): void {
    this.child.release?.();
  }

  private async awaitExit(): Promise<Exit> {
    const exit = await this.child.exit;
    this.hasExited = true;
    if (!exit.isAllDead) await this.supervision?.waitForRest().catch(() => undefined);
    for (const reader of this.readers) {
      reader.drain();
      reader.close();
    }
    this.child.toRunner?.destroy();
    return exit;
  }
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
