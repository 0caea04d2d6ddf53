import { AsyncLocalStorage } from 'node:async_hooks';
import pLimit, { type LimitFunction } from 'p-limit';
import { unlessAborted } from './cancellation.js';

/** Holds calls to an executor's `concurrency`. */
export class CallQueue {
  private readonly limit: LimitFunction;
  private readonly callers = new AsyncLocalStorage<AbortSignal>();

  constructor(concurrency: number) {
    this.limit = pLimit(concurrency);
  }

  /** Resolves with the function that gives the place back. */
  async enter(signal?: AbortSignal): Promise<() => void> {
    // A call from inside a host function works in the place of the call that waits for it.
    if (this.callers.getStore()?.aborted === false) return () => undefined;
    const entering = new Promise<() => void>((admit) => void this.limit(() => new Promise<void>(admit)));
    return unlessAborted(entering, signal, (leave) => leave());
  }

  /** Runs a host function. `ended` aborts when its call is over. */
  runInside<T>(ended: AbortSignal, work: () => T): T {
    return this.callers.run(ended, work);
  }
}
