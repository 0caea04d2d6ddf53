/** For a process that ended without saying why. */
export function describeExit(code: number | null, signal: string | null): string {
  return `it ended with ${signal ?? `status ${code ?? ''}`}`;
}
