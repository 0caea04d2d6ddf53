import { Refusal } from '../tool/errors.js';

export function refuseCancelled(): Refusal {
  return new Refusal({ code: 'cancelled', message: 'The call was cancelled.' });
}

/** One listener serves all calls that share a signal, since Node warns of a leak at the eleventh. */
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

/** Stops waiting when the signal aborts. What then arrives too late goes to `giveBack`. */
export async function unlessAborted<T>(
  promise: Promise<T>,
  signal: AbortSignal | undefined,
  giveBack?: (value: T) => unknown,
): Promise<T> {
  if (!signal) return promise;
  let unwatch = (): void => undefined;
  const aborted = new Promise<never>((_, reject) => (unwatch = onAbort(signal, () => reject(refuseCancelled()))));
  try {
    return await Promise.race([aborted, promise]);
  } catch (error) {
    promise.then(giveBack).catch(() => undefined);
    throw error;
  } finally {
    unwatch();
  }
}

function notify(this: AbortSignal): void {
  for (const act of [...(watchers.get(this) ?? [])]) act();
}
