import { once } from 'node:events';
import type { Job } from 'bullmq';
import type { Redis } from 'ioredis';
import { onAbort } from '../../base/abort.js';
import { askForHost } from '../adapters/ask-adapter.js';
import type { HostAdapter } from '../adapters/host-adapter.js';
import { messageOf } from '../excerpt.js';
import { waitAtMost } from '../time-limit.js';
import { createBlobCache } from './blob-cache.js';
import { doJob, type Station } from './do-job.js';
import { BEAT_MS, DATA_TTL_MS, envelopeSchema, HEARTBEAT_TTL_MS, QUEUE_NAME, type Report } from './protocol.js';
import { connect, type Server } from './server.js';

export interface WorkerSettings {
  redisUrl: string;
  adapter: HostAdapter;
  concurrency: number;
  /** Default: an hour. */
  maxTimeoutMs?: number;
  /** Stops the running attempts and hands them back to the queue. */
  signal: AbortSignal;
  /** Gets a line for each attempt and each trouble. It may hold a job's text. */
  log: (line: string) => void;
}

/** A killed worker's attempt goes to another once its lock has run out. */
const LOCK_MS = 8000;
const STOP_MS = 10_000;

/** Takes attempts from the queue until the signal aborts. It outlasts a server that restarts. */
export async function serveJobs(settings: WorkerSettings): Promise<void> {
  const { adapter, concurrency, maxTimeoutMs, signal, log } = settings;
  const host = await askForHost(adapter);
  const server = await connect(settings.redisUrl);
  const { bullmq, redis, keys, address } = server;
  const station = { adapter, host, maxTimeoutMs, blobs: createBlobCache(server) };
  const worker = new bullmq.Worker<unknown>(QUEUE_NAME, (job) => takeJob(job, server, station, settings), {
    connection: redis,
    prefix: keys.prefix,
    concurrency,
    lockDuration: LOCK_MS,
    lockRenewTime: LOCK_MS / 4,
    stalledInterval: BEAT_MS,
    runRetryDelay: BEAT_MS,
    // `doJob` sets the limit, as it can tell the caller why.
    maxStalledCount: Number.MAX_SAFE_INTEGER,
  });
  let lastTrouble = '';
  worker.on('error', (error) => {
    if (messageOf(error) !== lastTrouble && !signal.aborted) log(`Trouble with ${address}: ${messageOf(error)}`);
    lastTrouble = messageOf(error);
  });

  const beat = (): Promise<unknown> => redis.set(keys.heartbeat, '', 'PX', HEARTBEAT_TTL_MS);
  const stopBeating = repeatWhileConnected(redis, beat);
  try {
    await Promise.all([worker.waitUntilReady(), beat()]);
    log(`Ready for attempts from ${address}, ${concurrency} at a time, with the ${host.name} adapter.`);
    if (!signal.aborted) await once(signal, 'abort');
  } finally {
    stopBeating();
    await waitAtMost(worker.close(redis.status !== 'ready'), STOP_MS);
    redis.disconnect();
  }
}

async function takeJob(job: Job<unknown>, server: Server, station: Station, settings: WorkerSettings): Promise<void> {
  const { bullmq, redis, keys } = server;
  const { runId, slot } = envelopeSchema.parse(job.data);
  const isWanted = async (): Promise<boolean> => (await redis.exists(keys.lease(runId))) === 1;
  if (!(await isWanted())) return;

  const stop = new AbortController();
  const abort = (): void => stop.abort();
  const unwatch = onAbort(settings.signal, abort);
  const stopWatching = repeatWhileConnected(redis, async () => (await isWanted()) || abort());
  const report: Report = { slot, ...(await doJob(job, station, stop.signal)) };
  stopWatching();
  unwatch();

  if (stop.signal.aborted) {
    // Another worker takes it, or drops it if the run is over.
    await job.moveToWait(job.token);
    throw new bullmq.WaitingError();
  }
  // The report goes first. A worker that dies between the two makes the attempt run twice, but never get lost.
  const key = keys.reports(runId);
  await redis.multi().rpush(key, JSON.stringify(report)).pexpire(key, DATA_TTL_MS).exec();
  settings.log(`Run ${runId}, attempt ${slot + 1}: ${report.attempt.verdict}`);
}

/** During an outage, requests would pile up in the client. */
function repeatWhileConnected(redis: Redis, request: () => Promise<unknown>): () => void {
  const timer = setInterval(() => redis.status === 'ready' && void request().catch(() => undefined), BEAT_MS);
  return () => clearInterval(timer);
}
