import { z } from 'zod';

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

export const DEFAULT_LIMITS: Limits = {
  timeoutMs: 30_000,
  maxOutputBytes: MIB,
  maxMemoryBytes: 1024 * MIB,
  maxProcesses: 64,
  maxWriteBytes: 1024 * MIB,
};

/** Limits that no option moves. */
export const CAPS = {
  codeBytes: 4 * MIB,
  inputBytes: 64 * MIB,
  valueBytes: 16 * MIB,
  depth: 200,
  changedFiles: 200_000,
  pathDepth: 500,
} as const;

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** @internal */
export const limitsSchema = z
  .strictObject({
    timeoutMs: z.number().positive().max(LONGEST_TIMER_MS),
    // Beyond this the text would not fit in a JavaScript string.
    maxOutputBytes: z
      .int()
      .positive()
      .max(256 * MIB),
    maxMemoryBytes: z.int().positive(),
    maxProcesses: z.int().positive(),
    maxWriteBytes: z.int().nonnegative(),
  })
  .partial();

export function combineLimits(
  base: Limits,
  other: Partial<Limits> | undefined,
  pick: (base: number, other: number) => number = (_, replacement) => replacement,
): Limits {
  const limits = { ...base };
  for (const name of Object.keys(base) as (keyof Limits)[]) {
    const value = other?.[name];
    if (value !== undefined) limits[name] = pick(base[name], value);
  }
  return limits;
}

export function formatBytes(bytes: number): string {
  return bytes >= MIB && bytes % MIB === 0 ? `${bytes / MIB} MiB` : `${bytes} bytes`;
}
