import { setMaxListeners } from 'node:events';
import { onAbort, unlessAborted } from '../base/abort.js';

export type Cutoff = 'deadline' | 'cancelled';

/** A point in time, and the signal that aborts then or when the parent does. Holds a timer until it is disposed of. */
export class Deadline {
  private readonly controller = new AbortController();
  readonly signal: AbortSignal = this.controller.signal;
  private ending?: { cutoff: Cutoff; at: number };
  private readonly timer: NodeJS.Timeout;
  private readonly unwatchParent: () => void;

  /** `at` is on the clock of `performance.now()`. */
  constructor(
    private readonly at: number,
    parent?: AbortSignal,
  ) {
    setMaxListeners(0, this.signal);
    this.timer = setTimeout(() => this.end('deadline'), Math.max(0, Math.ceil(at - performance.now())));
    this.unwatchParent = onAbort(parent, () => this.end('cancelled'));
  }

  /** Why it is over, if it is. This reads the clock too, since code that holds the thread keeps a timer from firing. */
  check(): Cutoff | undefined {
    if (performance.now() >= this.at) this.end('deadline');
    return this.ending?.cutoff;
  }

  /** Negative once it is over: the time since then. */
  get remainingMs(): number {
    return Math.min(this.at, this.ending?.at ?? Infinity) - performance.now();
  }

  /** Gives undefined for work that could not start or end in time. What late work returns or throws is dropped. */
  async race<T>(work: () => T | PromiseLike<T>): Promise<{ value: T } | undefined> {
    if (this.check()) return undefined;
    try {
      const done = await unlessAborted((async () => ({ value: await work() }))(), this.signal);
      return this.check() ? undefined : done;
    } catch (error) {
      if (this.check()) return undefined;
      throw error;
    }
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.unwatchParent();
  }

  /** The first cause wins. */
  private end(cutoff: Cutoff): void {
    if (this.ending) return;
    this.ending = { cutoff, at: performance.now() };
    const [message, name] = cutoff === 'deadline' ? ['Time ran out.', 'TimeoutError'] : ['Stopped.', 'AbortError'];
    this.controller.abort(new DOMException(message, name));
  }
}

/** Like {@link Deadline.race}, under a deadline of its own that the parent also ends. */
export async function raceWithin<T>(
  maxMs: number,
  parent: Deadline | undefined,
  work: (signal: AbortSignal) => T | PromiseLike<T>,
): Promise<{ value: T } | undefined> {
  const deadline = new Deadline(performance.now() + maxMs, parent?.signal);
  try {
    const done = parent?.check() ? undefined : await deadline.race(() => work(deadline.signal));
    return parent?.check() ? undefined : done;
  } finally {
    deadline.dispose();
  }
}
