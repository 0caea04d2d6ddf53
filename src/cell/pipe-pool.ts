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
    let name = this.names.pop();
    // A cleaner may have been at the stock.
    for (; name === undefined || !fs.lstatSync(name, { throwIfNoEntry: false })?.isFIFO(); name = this.names.pop()) {
      if (this.names.length === 0) await (this.making ??= this.make().finally(() => (this.making = undefined)));
    }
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

  async close(): Promise<void> {
    await this.making?.catch(() => undefined);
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
