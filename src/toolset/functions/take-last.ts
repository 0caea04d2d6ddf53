/** An AI SDK tool that streams ends with its result. */
export async function takeLast(returned: unknown, signal: AbortSignal): Promise<unknown> {
  if (typeof returned !== 'object' || returned === null || !(Symbol.asyncIterator in returned)) return returned;
  let last: unknown;
  for await (last of returned as AsyncIterable<unknown>) {
    // Without this pause, a stream that never waits would keep a deadline's timer from firing.
    await new Promise(setImmediate);
    signal.throwIfAborted();
  }
  return last;
}
