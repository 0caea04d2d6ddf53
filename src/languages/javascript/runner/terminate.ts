// Cuts running code short, past every `catch` and `finally`, and keeps the heap and the event loop.
import { createRequire } from 'node:module';
import { setImmediate } from 'node:timers';
import type * as Inspector from 'node:inspector';

/** The key under which the interrupter's thread finds `unwind`. */
export const UNWIND = 'inline-tool-executor.unwind';

const load = createRequire(__filename);
let mayBeHalfLoaded = false;

/**
 * Comes first. Node aborts if code ends with async hooks on and its stack of async ids not empty, and empties that only
 * as it handles an uncaught error.
 */
export function unwind(): void {
  mayBeHalfLoaded = true;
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
