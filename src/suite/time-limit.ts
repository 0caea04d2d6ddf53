import { createContext, Script } from 'node:vm';
import { hasCode } from '../workspace/scanner.js';

/** Waits until a promise has settled either way, or the time is up. Returns whether it settled. */
export async function settleWithin(work: Promise<unknown>, mostMs: number): Promise<boolean> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<boolean>((resolve) => (timer = setTimeout(resolve, mostMs, false)));
  return Promise.race([Promise.allSettled([work]).then(() => true), late]).finally(() => clearTimeout(timer));
}

/** Gives what the work gives, or throws the signal's reason as soon as there is one. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason as Error);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

const COMPUTE_MS = 2000;
let holder: { work?: () => unknown } | undefined;
const callWork = new Script('work()');

/** Interrupts synchronous work on a tool's output, such as a regular expression that backtracks without end. */
export function computeBriefly<T>(what: string, work: () => T): T {
  holder ??= createContext({});
  holder.work = work;
  try {
    return callWork.runInContext(holder, { timeout: COMPUTE_MS }) as T;
  } catch (error) {
    if (!hasCode(error, 'ERR_SCRIPT_EXECUTION_TIMEOUT')) throw error;
    throw new Error(`${what} took over ${COMPUTE_MS / 1000} s`, { cause: error });
  } finally {
    holder.work = undefined;
  }
}
