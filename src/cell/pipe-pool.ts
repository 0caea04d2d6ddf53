import fs from 'node:fs';
import { Refusal } from '../base/errors.js';
import { runHelper } from '../base/run-helper.js';
import { findUtility } from '../files/find-program.js';
import { closeEnd, openEnd } from '../sandbox/pipe-ends.js';
import type { Lease } from '../state/lease.js';

const BATCH = 48;

/** Both ends of a pipe that has no name any more. */
export interface PipeEnds {
  reader: number;
  writer: number;
}

/** Real pipes. Node's own are sockets, on which `/dev/stderr` cannot be opened, and only a program can make a FIFO. */
export class PipePool {
  private readonly names: string[] = [];
  private making?: Promise<void>;

  constructor(private readonly lease: Lease) {}

  async take(): Promise<PipeEnds> {
    const name = await this.takeName();
    const reader = await openEnd(name);
    try {
      return { reader, writer: fs.openSync(name, fs.constants.O_WRONLY) };
    } catch (error) {
      closeEnd(reader);
      throw error;
    } finally {
      fs.rmSync(name, { force: true });
    }
  }

  /** Puts a FIFO at a path in the lease. */
  async place(path: string): Promise<void> {
    fs.renameSync(await this.takeName(), path);
  }

  async close(): Promise<void> {
    await this.making?.catch(() => undefined);
  }

  private async takeName(): Promise<string> {
    let name = this.names.pop();
    // A cleaner may have been at the stock.
    for (; name === undefined || !fs.lstatSync(name, { throwIfNoEntry: false })?.isFIFO(); name = this.names.pop()) {
      if (this.names.length === 0) await (this.making ??= this.make().finally(() => (this.making = undefined)));
    }
    return name;
  }

  private async make(): Promise<void> {
    const names = Array.from({ length: BATCH }, () => this.lease.name('pipe'));
    const mkfifo = findUtility('mkfifo') ?? 'mkfifo';
    const { failure } = await runHelper(mkfifo, names);
    if (failure) {
      throw new Refusal({
        code: 'unavailable',
        message: `Cannot make pipes in the state folder (${failure.split('\n')[0] ?? ''}).`,
        hint: 'Install coreutils, and set stateDir to a local folder with free space.',
      });
    }
    this.names.push(...names);
  }
}
