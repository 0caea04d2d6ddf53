import { InlineToolError } from '../tool/errors.js';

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

  /** Resolves when the work that is running now has ended. */
  async settle(): Promise<void> {
    await Promise.allSettled(this.running);
  }

  /** Cleanups run last to first. Returns a function that takes this one back. */
  onEnd(cleanup: () => unknown): () => void {
    this.cleanups.add(cleanup);
    return () => this.cleanups.delete(cleanup);
  }

  end(): Promise<void> {
    return (this.ending ??= this.cleanUp().finally(this.markEnded));
  }

  /** One cleanup that fails does not keep the others from running. */
  private async cleanUp(): Promise<void> {
    do await this.settle();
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
