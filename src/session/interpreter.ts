import fs from 'node:fs';
import net from 'node:net';
import type { CellSetup } from '../cell/cell-setup.js';
import type { PipePool } from '../cell/pipe-pool.js';
import type { Report } from '../cell/reports.js';
import { openEnd } from '../sandbox/pipe-ends.js';
import type { RunnerName } from './keeper.js';

/** The host's end of one runner in a session's cell, across the processes that come and go as it. */
export class SessionInterpreter {
  /** Its process, then any helper's. Empty unless it is up. */
  pids: number[] = [];
  /** The same of a copy that is taking its place, until that is up. */
  heir?: number[];
  /** The call whose variables it has. */
  after = 0;
  /** How often it has ended, and with what status the last time. */
  exits = 0;
  status = 0;
  /** Whether the host has killed many processes since its last job. */
  mustReap = false;
  private orders?: net.Socket;
  private starts = 0;

  constructor(
    private readonly runner: RunnerName,
    private readonly setup: CellSetup,
    private readonly pipes: PipePool,
  ) {}

  /** True while it starts, too. */
  get isStarted(): boolean {
    return this.orders !== undefined;
  }

  /** Each start has a FIFO of its own, so nothing that was meant for the last one is left in it. */
  async start(script: string): Promise<void> {
    const stem = `${this.setup.folder}/job/${this.runner}`;
    fs.writeFileSync(`${stem}.sh`, script);
    fs.rmSync(`${stem}.${this.starts - 1}`, { force: true });
    await this.pipes.place(`${stem}.${this.starts + 1}`);
    const fd = await openEnd(`${stem}.${this.starts}`, 'O_RDWR');
    this.starts++;
    this.orders = new net.Socket({ fd, readable: false, writable: true }).on('error', () => undefined).unref();
  }

  send(line: string, done?: () => void): void {
    this.orders?.write(`${line}\n`, done);
  }

  hear(report: Extract<Report, { type: 'up' | 'exit' }>): void {
    if (!this.orders) return;
    if (report.type === 'up') {
      [this.pids, this.heir, this.after] = [report.pids, undefined, report.after];
      return;
    }
    [this.pids, this.heir, this.status] = [[], report.heir, report.status];
    this.exits++;
    if (!report.heir) this.close();
  }

  close(): void {
    this.orders?.destroy();
    this.orders = undefined;
  }
}
