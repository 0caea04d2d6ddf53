/** What one call may use. */
export interface Limits {
  /** Counted from the moment the tool's code is handed to a started interpreter. Default: 30 s. */
  timeoutMs: number;
  /** For stdout and for stderr, the truncation marker included. Default: 1 MiB. */
  maxOutputBytes: number;
  /** For all of the call's processes together. Default: 1 GiB. */
  maxMemoryBytes: number;
  /** Default: 64. */
  maxProcesses: number;
  /** For the sandbox and scratch space together. Default: 1 GiB. */
  maxWriteBytes: number;
}

export const MIB = 2 ** 20;

/** Limits that no option moves. */
export const CAPS = {
  codeBytes: 4 * MIB,
  inputBytes: 64 * MIB,
  valueBytes: 16 * MIB,
  depth: 200,
  changedFiles: 200_000,
  pathDepth: 500,
} as const;

export function formatBytes(bytes: number): string {
  return bytes >= MIB && bytes % MIB === 0 ? `${bytes / MIB} MiB` : `${bytes} bytes`;
}
