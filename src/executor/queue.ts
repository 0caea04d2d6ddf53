import { AsyncLocalStorage } from 'node:async_hooks';
import pLimit, { type LimitFunction } from 'p-limit';
import { waitForPlace } from '../base/abort.js';

/** A call's place among those that run. Disposing of it lets the next one in. */
export interface QueueTurn extends Disposable {
  waitedMs: number;
  wasCancelled: boolean;
}

/** Holds calls to an executor's `concurrency`. */
export class CallQueue {
  private readonly limit: LimitFunction;
  private readonly callers = new AsyncLocalStorage<AbortSignal>();

  constructor(concurrency: number) {
    this.limit = pLimit(concurrency);
  }

  /** Resolves when it is the call's turn, or when the call is cancelled. */
  async enter(signal?: AbortSignal): Promise<QueueTurn> {
    const arrival = performance.now();
    // A call from inside a host function works in the place of the call that waits for it.
    const isNested = this.callers.getStore()?.aborted === false;
    const leave = isNested ? () => undefined : await waitForPlace(this.limit, signal).catch(() => undefined);
    const waitedMs = Math.round(performance.now() - arrival);
    return { waitedMs, wasCancelled: !leave, [Symbol.dispose]: () => leave?.() };
  }

  /** Runs a host function. `ended` aborts when its call is over. */
  runInside<T>(ended: AbortSignal, work: () => T): T {
    return this.callers.run(ended, work);
  }
}
