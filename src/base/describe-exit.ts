import { constants } from 'node:os';

/** For a process that ended without saying why. */
export function describeExit(code: number | null, signal: string | null): string {
  return `it ended with ${signal ?? `status ${code ?? ''}`}`;
}

/** A shell, and so a sandbox, passes a signal on as a status of 128 and its number. */
export function readSignal(status: number | null): string | undefined {
  return Object.entries(constants.signals).find(([, number]) => status === 128 + number)?.[0];
}
