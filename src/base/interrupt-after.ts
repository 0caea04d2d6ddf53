import { createContext, Script } from 'node:vm';
import { hasCode } from './errors.js';

let guarded: { script: Script; context: { work?: () => unknown } } | undefined;

/**
 * Runs synchronous work, and throws `message` if it takes too long. vm's timeout is the only thing that interrupts a
 * regular expression on the thread that runs it.
 */
export function interruptAfter<T>(timeoutMs: number, message: string, work: () => T): T {
  guarded ??= { script: new Script('work()'), context: createContext({}) };
  guarded.context.work = work;
  try {
    return guarded.script.runInContext(guarded.context, { timeout: timeoutMs }) as T;
  } catch (error) {
    throw hasCode(error, 'ERR_SCRIPT_EXECUTION_TIMEOUT') ? new Error(message, { cause: error }) : error;
  } finally {
    guarded.context.work = undefined;
  }
}
