import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 8;

/**
 * Walks use synchronous calls, which cost a fraction of their promise forms. Awaiting the returned function in each
 * round hands the event loop back every few milliseconds.
 */
export function createPace(): () => Promise<void> | undefined {
  let sliceEnd = performance.now() + SLICE_MS;
  return () => {
    if (performance.now() < sliceEnd) return undefined;
    return setImmediate().then(() => {
      sliceEnd = performance.now() + SLICE_MS;
    });
  };
}
