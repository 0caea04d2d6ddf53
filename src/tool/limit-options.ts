import { z } from 'zod';
import { type Limits, MIB } from '../base/limits.js';

export const DEFAULT_LIMITS: Limits = {
  timeoutMs: 30_000,
  maxOutputBytes: MIB,
  maxMemoryBytes: 1024 * MIB,
  maxProcesses: 64,
  maxWriteBytes: 1024 * MIB,
};

export const MAX_TIMER_MS = 2 ** 31 - 1;

export const limitsSchema = z
  .strictObject({
    timeoutMs: z.number().positive().max(MAX_TIMER_MS),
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
