import { unlessCancelled } from '../base/abort.js';
import { describeExit } from '../base/describe-exit.js';
import { isShortage, toToolError } from '../base/errors.js';
import type { Supervision } from '../sandbox/backend.js';
import { type CellProcess, refuseStart } from './cell-process.js';
import type { CellSetup } from './cell-setup.js';
import type { Job, Run } from './job/job.js';
import { runJob } from './job/run-job.js';
import { writeJob } from './job/write-job.js';

export const START_MS = 60_000;
/** What bwrap says when a path vanishes as it is being mounted. The next start no longer finds that path. */
const LOST_MOUNT = /bwrap: .*No such file or directory/;
const MAX_STARTS = 3;

/** One sandboxed interpreter, with its stage. It starts before its job is known, and lasts until it is disposed of. */
export class Cell {
  /** Rejects if the interpreter does not come up. */
  readonly ready: Promise<Supervision>;
  isReady = false;
  private isDead = false;
  private disposing?: Promise<void>;

  /** `onReady` runs before any job does. `release` takes back the stage and the folder of a cell that is dead. */
  constructor(
    readonly process: CellProcess,
    readonly setup: CellSetup,
    private readonly hooks: { onReady(): void; release: () => Promise<void> },
  ) {
    void process.exited.then(() => (this.isDead = true));
    this.ready = this.awaitReady();
    this.ready.catch(() => undefined);
  }

  /** Resolves when the job is over, and every process of the cell is dead. */
  async run(job: Job): Promise<Run> {
    const line = writeJob(job, this.setup);
    this.setup.doorway?.serve(job.proxy?.receive);
    const [supervision] = await unlessCancelled(Promise.all([this.ready, this.setup.watchdog.start()]), job.signal);
    return runJob(job, line, { ...this.setup, process: this.process, supervision });
  }

  /** Whether a cell that failed so, after that many starts, ran nothing and may well come up the next time. */
  isWorthRestarting(error: unknown, starts: number): boolean {
    return !this.isReady && starts < MAX_STARTS && LOST_MOUNT.test(toToolError(error).message);
  }

  /** Never rejects. */
  dispose(): Promise<void> {
    const release = (): Promise<void> => {
      this.process.release();
      return this.hooks.release();
    };
    this.process.kill();
    return (this.disposing ??= this.isDead ? release() : this.process.exited.then(release));
  }

  private awaitReady(): Promise<Supervision> {
    const { process } = this;
    let said = '';
    return new Promise((resolve, reject) => {
      const fail = (problem: string): void => {
        reject(refuseStart(problem));
        clearTimeout(timer);
      };
      const timer = setTimeout(() => fail(`it was not ready after ${START_MS / 1000} s`), START_MS).unref();
      void process.exited.then(({ code, signal }) => fail(said.trim() || describeExit(code, signal)));
      process.listen({
        output: (chunk) => (said = (said + chunk.toString()).slice(-1000)),
        malformed: (problem) => fail(`it sent ${problem}`),
        report: ({ type }) => {
          if (type !== 'ready' || this.isReady || process.wasKilled || process.hasExited) return;
          clearTimeout(timer);
          try {
            const supervision = process.supervise();
            if (supervision.mounted) this.setup.stage.attach?.(supervision.mounted);
            this.hooks.onReady();
            this.isReady = true;
            resolve(supervision);
          } catch (error) {
            const problem = error as Error;
            if (isShortage(problem)) reject(problem);
            fail(problem.message);
          }
        },
      });
    });
  }
}
