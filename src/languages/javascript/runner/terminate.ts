// Cuts running code short, past every `catch` and `finally`, and keeps the heap and the event loop.
import { executionAsyncResource } from 'node:async_hooks';
import { createRequire } from 'node:module';
import { setImmediate } from 'node:timers';
import type * as Inspector from 'node:inspector';

/** The key under which the interrupter's thread finds `unwind`. */
export const UNWIND = 'inline-tool-executor.unwind';

/** With Node's own fields. */
interface QueuedImmediate {
  unref(): unknown;
  _onImmediate: ((...args: unknown[]) => void) | null;
  _idleNext?: QueuedImmediate | null;
  _argv?: unknown[];
}

const load = createRequire(__filename);
let mayBeHalfLoaded = false;

/**
 * Comes first. Node aborts if code ends with async hooks on and its stack of async ids not empty, and empties that only
 * as it handles an uncaught error.
 */
export function unwind(): void {
  mayBeHalfLoaded = true;
  requeueImmediates();
  if (process.hasUncaughtExceptionCaptureCallback()) return;
  process.setUncaughtExceptionCaptureCallback(() => undefined);
  (process as unknown as { _fatalException(error: Error): void })._fatalException(new Error('The call has ended.'));
  process.setUncaughtExceptionCaptureCallback(null);
}

/** For the code that calls it. */
export function terminate(): never {
  const session = new (load('node:inspector') as typeof Inspector).Session();
  unwind();
  session.connect();
  setImmediate(() => session.disconnect());
  session.post('Runtime.terminateExecution');
  for (;;);
}

/** `require` would have done this in a `finally`. */
export function forgetHalfLoaded(): void {
  if (!mayBeHalfLoaded) return;
  mayBeHalfLoaded = false;
  for (const [file, module] of Object.entries(load.cache))
    if (!module?.loaded) Reflect.deleteProperty(load.cache, file);
}

/** Node has taken this round's off its queue. Were they never run, it would spin for ever in wait for them. */
function requeueImmediates(): void {
  const running = executionAsyncResource() as Partial<QueuedImmediate>;
  for (let next = running._onImmediate && running._idleNext; next; next = next._idleNext) {
    const run = next._onImmediate;
    if (run) setImmediate(run, ...(next._argv ?? []));
    next.unref();
  }
}
