import { once } from 'node:events';
import { type MessagePort, Worker } from 'node:worker_threads';
import { setTimeout } from 'node:timers/promises';
import { hasCode, Refusal } from '../../base/errors.js';
import { WATCHDOG_THREAD } from '../../generated/watchdog-thread.js';
import type { WatchedSession } from './session-guard.js';
import { type Breach, decide, OPENED_FOLDERS, readState, type WatchedJob } from './watched-job.js';

/** One job under watch. */
export interface Watch {
  /** What the watchdog ended the job for, if it has. */
  breach(): Breach | undefined;
  /** Takes the job off the watchdog's hands. Resolves once that no longer touches the job's files. */
  end(): Promise<void>;
}

/** Holds jobs to their limits from a thread of its own, so that a host that blocks its event loop lifts none. */
export class Watchdog {
  private thread?: { worker: Worker; online: Promise<unknown> };
  /** What to call for each job, should the thread die. */
  private readonly watched = new Set<() => void>();

  /** Resolves when jobs can be watched. */
  async start(): Promise<void> {
    if (!this.thread) {
      const worker = startThread();
      this.thread = { worker, online: once(worker, 'message').finally(() => worker.unref()) };
      const abandon = (): void => {
        if (this.thread?.worker !== worker) return;
        this.thread = undefined;
        for (const onLoss of this.watched) onLoss();
      };
      worker.on('error', abandon).on('exit', abandon);
    }
    await this.thread.online;
  }

  /** `kill` is called only if the thread cannot do that itself. */
  watch(job: Omit<WatchedJob, 'state'>, kill: () => void): Watch {
    return this.hand(job, [], kill);
  }

  /** A session's breaches come through its port. The watch has one only once the whole cell has been killed for it. */
  watchSession(session: Omit<WatchedSession, 'state'>, kill: () => void): Watch {
    return this.hand(session, [session.port], kill);
  }

  async close(): Promise<void> {
    await this.thread?.online.catch(() => undefined);
    await this.thread?.worker.terminate();
  }

  private hand(subject: object, ports: MessagePort[], kill: () => void): Watch {
    if (!this.thread) throw new Error("The watchdog's thread has ended.");
    const state = new Int32Array(new SharedArrayBuffer(8));
    this.thread.worker.postMessage({ ...subject, state }, ports);
    const onLoss = (): void => {
      Atomics.store(state, OPENED_FOLDERS, 0);
      if (decide(state, 'blind')) kill();
    };
    this.watched.add(onLoss);
    return {
      breach: () => {
        const now = readState(state);
        return now === 'running' || now === 'over' ? undefined : now;
      },
      end: async () => {
        decide(state, 'over');
        while (Atomics.load(state, OPENED_FOLDERS) > 0) await setTimeout(1);
        this.watched.delete(onLoss);
      },
    };
  }
}

function startThread(): Worker {
  // By default a thread reserves half a GiB for code, and V8 ends a host whose address space has no room for that.
  const resourceLimits = { codeRangeSizeMb: 16 };
  const options = { eval: true, execArgv: [], env: {}, stdout: true, stderr: true, resourceLimits };
  try {
    return new Worker(WATCHDOG_THREAD['thread.cjs'] ?? '', options);
  } catch (error) {
    if (!hasCode(error, 'ERR_ACCESS_DENIED')) throw error;
    throw new Refusal({
      code: 'unavailable',
      message: "Node's permission model refuses the thread that holds a tool to its limits.",
      hint: 'Start the host with --allow-worker.',
    });
  }
}
