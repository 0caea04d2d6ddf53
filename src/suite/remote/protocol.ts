import { z } from 'zod';
import { attemptSchema, hostSchema, RUN_ID } from '../run-schema.js';
import { caseFields } from '../suite-schema.js';

// All that passes between a caller and a worker. A job points to content by its digest, and no part of it has a field
// for a command, a host path, a variable, a grant or a limit.

export const PROTOCOL_VERSION = 1;
export const QUEUE_NAME = 'attempts';

export interface Keys {
  /** Of the queue's own keys too. All others expire. */
  prefix: string;
  /** Set again and again by every worker. */
  heartbeat: string;
  blob: (sha256: string) => string;
  /** Kept up by the caller. Without it nobody waits for the run, and its jobs are dropped. */
  lease: (runId: string) => string;
  /** A list that workers append their reports to. */
  reports: (runId: string) => string;
}

/**
 * A cluster lets a script or a command use several keys only if they share a hash tag, the part in braces. Other
 * servers get no tag, so that callers and workers of every release meet at the same keys there.
 */
export function nameKeys(needsTag: boolean): Keys {
  const prefix = needsTag ? '{inline-tool}' : 'inline-tool';
  return {
    prefix,
    heartbeat: `${prefix}:heartbeat`,
    blob: (sha256) => `${prefix}:blob:${sha256}`,
    lease: (runId) => `${prefix}:lease:${runId}`,
    reports: (runId) => `${prefix}:reports:${runId}`,
  };
}

export const BEAT_MS = 1000;
export const HEARTBEAT_TTL_MS = 5000;
export const LEASE_TTL_MS = 60_000;
export const DATA_TTL_MS = 600_000;

const digest = z.string().regex(/^[0-9a-f]{64}$/);

/** What every version's jobs start with, so that a worker can refuse the rest to the right caller. */
export const envelopeSchema = z.object({ version: z.number(), runId: z.string().regex(RUN_ID), slot: z.int() });

export const jobSchema = z.strictObject({
  ...envelopeSchema.shape,
  plan: digest,
  caseIndex: z.int().nonnegative(),
  number: z.int().positive(),
});

export const planSchema = z.strictObject({
  skill: z.strictObject({
    name: z.string(),
    description: z.string(),
    instructions: z.string(),
    metadata: z.record(z.string(), z.unknown()),
    sha256: z.string(),
    // The executor checks a tool as it would a stranger's: it can ask for a capability, and only lower a limit.
    tools: z.array(z.record(z.string(), z.unknown())),
    files: digest,
  }),
  cases: z.array(z.strictObject({ ...caseFields, timeoutMs: z.number().positive(), fixture: digest.optional() })),
});

export const reportSchema = z.object({
  slot: z.int(),
  attempt: attemptSchema,
  /** Absent if the job was refused. */
  pinned: z.object({ host: hostSchema, model: digest, systemPrompt: digest }).optional(),
});

export type JobData = z.output<typeof jobSchema>;
export type Plan = z.output<typeof planSchema>;
export type Report = z.output<typeof reportSchema>;
