import { InlineToolError } from '../../base/errors.js';

const NEVER = 2n ** 63n - 1n;

/** One job's time, which starts now. A host function can stop it while it waits. */
export class JobClock {
  /** In ns of `process.hrtime`. The watchdog's thread shares that clock, and this memory. */
  readonly deadline = new BigInt64Array(new SharedArrayBuffer(8));
  private readonly firstDeadlineNs: bigint;
  private stoodNs = 0n;
  private stoppedAtNs = 0n;
  private waits = 0;

  constructor(timeoutMs: number) {
    this.firstDeadlineNs = process.hrtime.bigint() + BigInt(Math.ceil(timeoutMs * 1e6));
    Atomics.store(this.deadline, 0, this.firstDeadlineNs);
  }

  get isStopped(): boolean {
    return this.waits > 0;
  }

  /** How long it has stood still so far. */
  get stoodMs(): number {
    return Number(this.stoodNs + (this.isStopped ? process.hrtime.bigint() - this.stoppedAtNs : 0n)) / 1e6;
  }

  get leftMs(): number {
    return (
      Number(this.firstDeadlineNs + this.stoodNs - (this.isStopped ? this.stoppedAtNs : process.hrtime.bigint())) / 1e6
    );
  }

  readonly withoutClock = async <T>(wait: Promise<T>): Promise<T> => {
    if (typeof wait === 'function')
      throw new InlineToolError('invalid-option', 'withoutClock takes a promise, not a function. Call the function.');
    // Time that has run out stays so.
    if (this.leftMs <= 0) return wait;
    if (this.waits++ === 0) {
      this.stoppedAtNs = process.hrtime.bigint();
      Atomics.store(this.deadline, 0, NEVER);
    }
    try {
      return await wait;
    } finally {
      if (--this.waits === 0) {
        this.stoodNs += process.hrtime.bigint() - this.stoppedAtNs;
        Atomics.store(this.deadline, 0, this.firstDeadlineNs + this.stoodNs);
      }
    }
  };
}
