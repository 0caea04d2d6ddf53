import { AsyncLocalStorage } from 'node:async_hooks';
import { InlineToolError } from './errors.js';

/** The lifetimes whose running work waits for the code that is running now, each until a signal aborts. */
const waiters = new AsyncLocalStorage<{ lifetime: Lifetime; until: AbortSignal }[]>();

/** The open span of a context, a draft or an executor: work may start in it, and its end waits for that work. */
export class Lifetime {
  private readonly running = new Set<Promise<unknown>>();
  private readonly cleanups = new Set<() => unknown>();
  private ending?: Promise<void>;
  private markEnded?: () => void;
  /** Resolves after the cleanups, however they went. */
  readonly ended = new Promise<void>((resolve) => (this.markEnded = resolve));

  /** `closedMessage` is what a latecomer is told. */
  constructor(
    private readonly closedMessage = 'It is closed.',
    private readonly parent?: Lifetime,
  ) {}

  get isOpen(): boolean {
    return this.ending === undefined && this.parent?.isOpen !== false;
  }

  get workCount(): number {
    return this.running.size;
  }

  async run<T>(work: () => Promise<T>): Promise<T> {
    if (this.ending) throw new InlineToolError('closed', this.closedMessage);
    const promise = this.parent ? this.parent.run(work) : work();
    this.running.add(promise);
    try {
      return await promise;
    } finally {
      this.running.delete(promise);
    }
  }

  /** Counts as running work until the returned function is called. For work that other work began. */
  hold(): () => void {
    let finish: () => void;
    const promise = new Promise<void>((resolve) => (finish = resolve));
    this.running.add(promise);
    return () => {
      this.running.delete(promise);
      finish();
    };
  }

  /** Runs code of the host's that a piece of running work waits for, until `until` aborts. */
  runAwaited<T>(until: AbortSignal, code: () => T): T {
    const inner = this.parent ? () => this.parent?.runAwaited(until, code) as T : code;
    return waiters.run([...(waiters.getStore() ?? []), { lifetime: this, until }], inner);
  }

  /** Resolves when the work that is running now has ended. */
  async waitForWork(): Promise<void> {
    if (this.isWaitingForCaller()) {
      throw new InlineToolError(
        'invalid-option',
        'A host function cannot wait for the call that it serves. Do this after the call.',
      );
    }
    await Promise.allSettled(this.running);
  }

  /** Cleanups run last to first. Returns a function that takes this one back. */
  onEnd(cleanup: () => unknown): () => void {
    this.cleanups.add(cleanup);
    return () => this.cleanups.delete(cleanup);
  }

  /** For a caller that running work waits for, it resolves at once, and the end follows that work. */
  end(): Promise<void> {
    this.ending ??= this.cleanUp().finally(this.markEnded);
    if (!this.isWaitingForCaller()) return this.ending;
    this.ending.catch(() => undefined);
    return Promise.resolve();
  }

  /** Whether the code that is running now is a host function of this lifetime's running work. */
  isWaitingForCaller(): boolean {
    return waiters.getStore()?.some(({ lifetime, until }) => lifetime === this && !until.aborted) ?? false;
  }

  /** One cleanup that fails does not keep the others from running. */
  private async cleanUp(): Promise<void> {
    do await Promise.allSettled(this.running);
    while (this.running.size > 0);
    const errors = [];
    for (const cleanup of [...this.cleanups].reverse()) {
      try {
        await cleanup();
      } catch (error) {
        errors.push(error);
      }
    }
    this.cleanups.clear();
    if (errors.length > 0) throw errors[0];
  }
}
