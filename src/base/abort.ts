import type { LimitFunction } from 'p-limit';
import { Refusal } from './errors.js';

/** One listener serves all who share a signal, since Node warns of a leak at the eleventh. */
const watchers = new WeakMap<AbortSignal, Set<() => void>>();

/** Calls `act` now if the signal has aborted, or when it does. Returns the function that stops watching. */
export function onAbort(signal: AbortSignal | undefined, act: () => void): () => void {
  if (signal?.aborted) act();
  if (!signal || signal.aborted) return () => undefined;
  const acts = watchers.get(signal) ?? new Set();
  if (acts.size === 0) signal.addEventListener('abort', notify);
  watchers.set(signal, acts.add(act));
  return () => {
    acts.delete(act);
    if (acts.size === 0) signal.removeEventListener('abort', notify);
  };
}

/** Gives what the work gives, or throws the signal's reason as soon as there is one. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const unwatch = onAbort(signal, () => reject(signal.reason as Error));
    work.finally(unwatch).then(resolve, reject);
  });
}

/** The same for a step of a call, which fails as `cancelled`. What then arrives too late goes to `giveBack`. */
export async function unlessCancelled<T>(
  work: Promise<T>,
  signal: AbortSignal | undefined,
  giveBack?: (value: T) => unknown,
): Promise<T> {
  if (!signal) return work;
  try {
    return await unlessAborted(work, signal);
  } catch (error) {
    work.then(giveBack).catch(() => undefined);
    throw signal.aborted && error === signal.reason ? refuseCancelled() : error;
  }
}

/** Resolves, once a call has a place under the limit, to the function that gives the place up. */
export function waitForPlace(limit: LimitFunction, signal: AbortSignal | undefined): Promise<() => void> {
  const entering = new Promise<() => void>((admit) => void limit(() => new Promise<void>(admit)));
  return unlessCancelled(entering, signal, (leave) => leave());
}

export function refuseCancelled(): Refusal {
  return new Refusal({ code: 'cancelled', message: 'The call was cancelled.' });
}

function notify(this: AbortSignal): void {
  for (const act of [...(watchers.get(this) ?? [])]) act();
}
