import { z } from 'zod';
import type { Assertion } from './assertions/assertion.js';
import type { Attempt, Run } from './run.js';

// Records come back from files and from workers, and go on into reports. These schemas stand between.

const verdict = z.enum(['pass', 'fail', 'unknown']);
const count = z.int().nonnegative();
const rate = z.number().min(0).max(1);
const optionalText = z.string().optional();

export const attemptSchema: z.ZodType<Attempt> = z.object({
  number: count,
  verdict,
  durationMs: z.number(),
  reason: optionalText,
  checks: z.array(
    z.object({ type: z.string() as z.ZodType<Assertion['type']>, claim: z.string(), verdict, reason: optionalText }),
  ),
  evidence: z
    .object({
      enforced: z.boolean(),
      exitCode: z.number().nullish(),
      error: optionalText,
      value: optionalText,
      stdout: optionalText,
      stderr: optionalText,
      trace: z.array(z.string()).optional(),
      changes: z.array(
        z.object({
          path: z.string(),
          kind: z.enum(['added', 'modified', 'deleted']),
          type: z.enum(['file', 'directory', 'symlink', 'special']),
        }),
      ),
      changeCount: count,
    })
    .optional(),
});

export const hostSchema = z.object({ name: z.string(), mode: z.enum(['enforced', 'observed']), model: optionalText });

/** An id becomes a file's name. */
export const RUN_ID = /^\w[\w.-]{0,127}$/;

export const runSchema: z.ZodType<Run> = z.object({
  version: z.int().positive(),
  id: z.string().regex(RUN_ID, 'must be letters, digits, ".", "_" and "-"'),
  suite: z.string(),
  skill: z.string(),
  startedAt: z.string(),
  durationMs: z.number(),
  repeats: count,
  measurement: z.boolean(),
  host: hostSchema,
  pins: z.object({ skill: z.string(), model: z.string(), systemPrompt: z.string(), suite: z.string() }),
  verdict,
  cases: z.array(
    z.object({
      id: z.string(),
      pin: optionalText,
      verdict,
      passRate: rate,
      interval: z.tuple([rate, rate]),
      counts: z.object({ pass: count, fail: count, unknown: count }),
      attempts: z.array(attemptSchema),
    }),
  ),
});
