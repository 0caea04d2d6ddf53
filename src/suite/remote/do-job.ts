import type { Job } from 'bullmq';
import { z } from 'zod';
import type { Host, HostAdapter } from '../adapters/host-adapter.js';
import { messageOf } from '../excerpt.js';
import { openWorkspace } from '../files/workspace.js';
import { pinHost } from '../pins.js';
import { toUnknown } from '../run.js';
import { runAttempt } from '../run-attempt.js';
import type { BlobCache } from './blob-cache.js';
import { envelopeSchema, jobSchema, PROTOCOL_VERSION, type Report } from './protocol.js';

/** What is the worker's to decide. */
export interface Station {
  adapter: HostAdapter;
  host: Host;
  /** A case's timeout can only lower it. */
  maxTimeoutMs?: number;
  blobs: BlobCache;
}

/** An attempt that kills its worker must not go on to kill them all. */
const MAX_STALLS = 3;
const DEFAULT_TIMEOUT_MS = 3_600_000;

/** Runs a job's attempt. A job that cannot be run is reported as `unknown`, with the reason. */
export async function doJob(job: Job<unknown>, station: Station, signal: AbortSignal): Promise<Omit<Report, 'slot'>> {
  try {
    const { version } = envelopeSchema.parse(job.data);
    if (version !== PROTOCOL_VERSION) {
      throw new Error(`It is of version ${version}, not ${PROTOCOL_VERSION}. Install the same release on both sides.`);
    }
    if (job.stalledCounter >= MAX_STALLS)
      throw new Error(`${MAX_STALLS} workers have died or stalled while running it.`);
    return {
      attempt: await runJob(jobSchema.parse(job.data), station, signal),
      pinned: pinHost(station.host, station.maxTimeoutMs),
    };
  } catch (error) {
    const problem = error instanceof z.ZodError ? messageOf(z.prettifyError(error)) : messageOf(error);
    return { attempt: toUnknown(0, `The worker refused the job. ${problem}`) };
  }
}

async function runJob(
  { plan, caseIndex, number }: z.output<typeof jobSchema>,
  { adapter, host, maxTimeoutMs = DEFAULT_TIMEOUT_MS, blobs }: Station,
  signal: AbortSignal,
): Promise<Report['attempt']> {
  const { skill: given, cases } = await blobs.fetchPlan(plan);
  const found = cases[caseIndex];
  if (!found) throw new Error('Its case is not in the plan.');
  const testCase = { ...found, timeoutMs: Math.min(found.timeoutMs, maxTimeoutMs) };
  const fixture = found.fixture === undefined ? undefined : await blobs.fetchFolder(found.fixture);

  const { files, tools, ...texts } = given;
  const copy = await openWorkspace(await blobs.fetchFolder(files));
  try {
    // The adapter lets tools read the skill's root, so that is always this copy, whatever the job says.
    const skill = { ...texts, root: copy.dir, tools: tools.map((tool) => ({ ...tool, root: copy.dir })), warnings: [] };
    return await runAttempt({ adapter, host, skill, testCase, fixture, number, signal });
  } finally {
    await copy.close();
  }
}
