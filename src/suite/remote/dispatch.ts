import type { Queue } from 'bullmq';
import type { Redis } from 'ioredis';
import type { Slot } from '../tally.js';
import type { Parcel } from './parcel.js';
import { DATA_TTL_MS, type JobData, type Keys, LEASE_TTL_MS, PROTOCOL_VERSION, QUEUE_NAME } from './protocol.js';
import type { Server } from './server.js';

const BATCH = 500;

/** One run's side of the server: what a caller puts there, reads, and takes away again. */
export class Dispatch {
  private readonly redis: Redis;
  private readonly keys: Keys;
  private readonly queue: Queue<JobData>;
  private reportsRead = 0;

  constructor(
    { bullmq, redis, keys }: Server,
    private readonly runId: string,
    private readonly parcel: Parcel,
  ) {
    this.redis = redis;
    this.keys = keys;
    this.queue = new bullmq.Queue<JobData>(QUEUE_NAME, { connection: redis, prefix: keys.prefix });
    this.queue.on('error', () => undefined);
  }

  async hasWorker(): Promise<boolean> {
    return (await this.redis.exists(this.keys.heartbeat)) === 1;
  }

  /** The requests that start the run, so that each can have its own time limit. A known blob is not sent again. */
  *listRequests(slots: readonly Slot[]): Generator<() => Promise<unknown>> {
    const { redis, runId, parcel } = this;
    for (const [sha256, blob] of parcel.blobs) {
      const key = this.keys.blob(sha256);
      yield async () => (await redis.pexpire(key, DATA_TTL_MS)) || redis.set(key, blob, 'PX', DATA_TTL_MS);
    }
    const jobs = slots.map(({ caseIndex, number }, slot) => ({
      name: 'attempt',
      data: { version: PROTOCOL_VERSION, runId, slot, plan: parcel.plan, caseIndex, number },
      opts: { jobId: `${runId}-${slot}`, removeOnComplete: true, removeOnFail: true },
    }));
    for (let at = 0; at < jobs.length; at += BATCH) {
      yield () => redis.set(this.keys.lease(runId), '', 'PX', LEASE_TTL_MS);
      yield () => this.queue.addBulk(jobs.slice(at, at + BATCH));
    }
  }

  /** Keeps the run's keys from expiring. Returns false if the server no longer has them. */
  async renew(): Promise<boolean> {
    const keys = [this.keys.reports(this.runId), ...[...this.parcel.blobs.keys()].map(this.keys.blob)];
    await Promise.all(keys.map((key) => this.redis.pexpire(key, DATA_TTL_MS)));
    return (await this.redis.pexpire(this.keys.lease(this.runId), LEASE_TTL_MS)) === 1;
  }

  /** Reading by position takes nothing off the list, so a connection that drops in the middle loses nothing. */
  async readNewReports(): Promise<string[]> {
    const reports = await this.redis.lrange(this.keys.reports(this.runId), this.reportsRead, -1);
    this.reportsRead += reports.length;
    return reports;
  }

  async isQueueEmpty(): Promise<boolean> {
    return (await this.queue.getJobCountByTypes('waiting', 'active')) === 0;
  }

  /** Workers stop and drop the jobs of a run without a lease. Blobs stay a while for the next run. */
  async withdraw(): Promise<void> {
    await this.redis.del(this.keys.lease(this.runId), this.keys.reports(this.runId));
    await this.queue.close();
  }
}
