import { interruptAfter } from '../base/interrupt-after.js';

/** Waits until the work has ended either way, or the time is up. Returns whether it ended. */
export async function waitAtMost(work: Promise<unknown>, maxMs: number): Promise<boolean> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<boolean>((resolve) => (timer = setTimeout(resolve, maxMs, false)));
  return Promise.race([Promise.allSettled([work]).then(() => true), late]).finally(() => clearTimeout(timer));
}

const COMPUTE_MS = 2000;

/** Interrupts synchronous work on a tool's output, such as a regular expression that backtracks without end. */
export function computeBriefly<T>(what: string, work: () => T): T {
  return interruptAfter(COMPUTE_MS, `${what} took over ${COMPUTE_MS / 1000} s`, work);
}
