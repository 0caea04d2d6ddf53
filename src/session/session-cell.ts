import fs from 'node:fs';
import { dirname } from 'node:path';
import { refuseCancelled, onAbort } from '../base/abort.js';
import type { Limits } from '../base/limits.js';
import { type Cell, START_MS } from '../cell/cell.js';
import { type CellListener, refuseStart } from '../cell/cell-process.js';
import { toCellPath } from '../cell/cell-spec.js';
import type { CellProxy } from '../cell/job/job.js';
import { MAX_REJECTS, type Report } from '../cell/reports.js';
import type { Snapshot } from '../cell/stage.js';
import type { Breach } from '../cell/watchdog/watched-job.js';
import type { ExecutorState } from '../executor/call.js';
import { identify, type Plan } from '../executor/plan.js';
import type { ChangeSet } from '../files/change-set.js';
import { LANGUAGES } from '../languages/languages.js';
import { quoteForShell } from '../sandbox/quote-for-shell.js';
import { markUsed } from '../state/package-cache.js';
import { CopyStage } from '../workspace/staging/copy-stage.js';
import type { Target } from '../workspace/target.js';
import { HeldOutput } from './held-output.js';
import { SessionInterpreter } from './interpreter.js';
import { JobFiles } from './job-files.js';
import { type RunnerName, RUNNERS } from './keeper.js';
import { LiveMirror } from './mirror/live-mirror.js';
import { planSession } from './plan-session.js';
import { Scratch } from './scratch.js';
import { SessionProcesses } from './session-processes.js';

/** Reports that no call takes, from one call's start to the next one's. */
const MAX_STRAY_REPORTS = 10_000;
const FLOOD_REST_MS = 20;

/** Whoever runs a job in the cell. */
export interface Turn extends CellListener {
  breach(breach: Breach): void;
}

interface Owner {
  executor: ExecutorState;
  target: Target;
  limits: Limits;
  /** Called for a breach between calls, once the background processes are dead. */
  onBreach(breach: Breach): void;
  notify: (notice: string) => void;
}

/** A session's one cell, with an interpreter for each language that has been used. */
export class SessionCell {
  readonly interpreters: Record<RunnerName, SessionInterpreter>;
  readonly processes: SessionProcesses;
  readonly files: JobFiles;
  readonly scratch: Scratch;
  /** Its connections last as long as the processes that made them. */
  readonly proxy?: CellProxy;
  readonly held = new HeldOutput();
  /** Absent where the session reads the directory itself. */
  private readonly mirror?: LiveMirror;
  private turn?: Turn;
  private wake?: () => void;
  private strays = { reports: 0, rejects: 0 };
  private said = '';
  private disposing?: Promise<void>;

  private constructor(
    readonly cell: Cell,
    readonly plan: Plan,
    private readonly owner: Owner,
  ) {
    const { process, setup } = cell;
    const pairs = RUNNERS.map(
      (name) => [name, new SessionInterpreter(name, setup, plan.source.factory.pipes)] as const,
    );
    this.interpreters = Object.fromEntries(pairs) as SessionCell['interpreters'];
    this.processes = new SessionProcesses(cell, Object.values(this.interpreters), owner.limits, (breach) =>
      this.hearBreach(breach),
    );
    this.proxy = plan.openProxy?.();
    setup.doorway?.serve(this.proxy?.receive);
    this.files = new JobFiles(setup, owner.limits);
    this.scratch = new Scratch(`${setup.folder}/scratch`, owner.limits.maxWriteBytes);
    if (setup.stage instanceof CopyStage)
      this.mirror = new LiveMirror(setup.stage, this.processes.members, owner.notify);
    process.listen({
      output: (chunk, stream) => this.hearOutput(chunk, stream),
      report: (report, bytes) => this.hearReport(report, bytes),
      malformed: (problem) => (++this.strays.rejects < MAX_REJECTS ? this.turn?.malformed(problem) : process.kill()),
    });
    process.keepHostAlive(false);
    void process.exited.then(() => [this.processes.watch.end(), this.wake?.()]);
  }

  static async start(owner: Owner, signal?: AbortSignal): Promise<SessionCell> {
    const { executor, target, limits } = owner;
    const snapshot = target.snapshot();
    using factories = await executor.factoryCache.open(target.workspace.settings.stateDir);
    const plan = await planSession(target, snapshot, limits, executor.machine, factories, signal);
    for (let starts = 1; ; starts++) {
      const cell = await factories.cells.start(plan.spec, plan.source, snapshot);
      try {
        await Promise.all([cell.ready, cell.setup.watchdog.start()]);
        return new SessionCell(cell, plan, owner);
      } catch (error) {
        await cell.dispose();
        if (!cell.isWorthRestarting(error, starts)) throw error;
      }
    }
  }

  get limits(): Limits {
    return this.owner.limits;
  }

  get isDead(): boolean {
    return this.cell.process.hasExited || this.cell.process.wasKilled || this.processes.watch.breach() !== undefined;
  }

  get isUnsettled(): boolean {
    return this.mirror?.isUnsettled === true;
  }

  /** The host may have replaced the directory, and a cleaner may have been in the state folder. */
  isIntact(): boolean {
    const { stage, folder, spec } = this.cell.setup;
    const hasPackages = Object.values(spec.packages).every(
      (files) => markUsed(dirname(files)) && spec.identities.includes(identify(files)),
    );
    return hasPackages && stage.isIntact() && fs.existsSync(`${folder}/job/keeper.sh`);
  }

  /** What has been written since the last `follow`. */
  async collect(snapshot: Snapshot, maxBytes: number): Promise<ChangeSet> {
    return { changes: (await this.mirror?.collect(snapshot.open(), maxBytes)) ?? [] };
  }

  /** Makes the session's view what the snapshot is. */
  async follow(snapshot: Snapshot): Promise<void> {
    // The host's own copies are not the session's writes.
    const state = { hasWritten: false };
    const beforeWriting = (): void => {
      if (!state.hasWritten) this.processes.tell({ sinceMs: Infinity });
      state.hasWritten = true;
    };
    try {
      await this.mirror?.follow(snapshot.open(), beforeWriting);
    } finally {
      if (state.hasWritten) this.processes.tell({ sinceMs: Date.now() + 1 });
    }
  }

  /** Starts a runner unless it is up. It is not up afterwards only if the cell has died. */
  async rouse(runner: RunnerName, signal?: AbortSignal): Promise<SessionInterpreter> {
    const interpreter = this.interpreters[runner];
    const unwatch = onAbort(signal, () => this.wake?.());
    try {
      for (let starts = 0; interpreter.pids.length === 0 && !this.isDead;) {
        if (signal?.aborted) throw refuseCancelled();
        if (!interpreter.isStarted) {
          if (starts++ > 0) throw refuseStart(this.said.trim() || `it ended with status ${interpreter.status}`);
          this.said = '';
          await interpreter.start(await this.writeStart(runner));
        }
        const isOver = (): boolean => interpreter.pids.length > 0 || !interpreter.isStarted || signal?.aborted === true;
        if (await this.waitUntil(isOver, START_MS)) continue;
        this.cell.process.kill();
        throw refuseStart(`it was not ready after ${START_MS / 1000} s`);
      }
      return interpreter;
    } finally {
      unwatch();
    }
  }

  /** Gives `turn` all that the cell says until the result is disposed of. */
  lend(turn: Turn): Disposable {
    this.turn = turn;
    this.strays = { reports: 0, rejects: 0 };
    return { [Symbol.dispose]: () => (this.turn = undefined) };
  }

  /** Looks again after each report. Also true once the cell is dead, and false after `mostMs`. */
  waitUntil(isOver: () => boolean, mostMs: number): Promise<boolean> {
    return new Promise((resolve) => {
      const end = (isMet: boolean): void => {
        clearTimeout(timer);
        this.wake = undefined;
        resolve(isMet);
      };
      const timer = setTimeout(() => end(false), mostMs);
      this.wake = () => (isOver() || this.cell.process.hasExited) && end(true);
      this.wake();
    });
  }

  /** For a condition of `waitUntil` that has changed by other means. */
  lookAgain(): void {
    this.wake?.();
  }

  /** Never rejects. */
  dispose(): Promise<void> {
    return (this.disposing ??= this.end());
  }

  private async end(): Promise<void> {
    await this.processes.close();
    await this.cell.process.end();
    this.proxy?.[Symbol.dispose]();
    for (const interpreter of Object.values(this.interpreters)) interpreter.close();
    await this.mirror?.retire();
    await this.cell.dispose();
  }

  private async writeStart(runner: RunnerName): Promise<string> {
    const { executor, target, limits } = this.owner;
    const { spec, layout } = this.cell.setup;
    const language = LANGUAGES[runner];
    const { executable } = await executor.machine.findInterpreter(language.interpreter, target.workspace.settings);
    this.plan.source.factory.runtime.provide(await language.loadRunner());
    const args = language.session.args({ ...layout, state: `${layout.scratch}/state` });
    const argv = [toCellPath(executable, spec, layout), ...language.command(limits).flags, ...args];
    return `exec ${argv.map(quoteForShell).join(' ')}\n`;
  }

  private hearOutput(chunk: Buffer, stream: 'stdout' | 'stderr'): void {
    if (this.turn) return this.turn.output(chunk, stream);
    if (stream === 'stderr') this.said = (this.said + chunk.subarray(-1000).toString()).slice(-1000);
    if (this.held.add(chunk, stream)) this.cell.process.rest(stream, FLOOD_REST_MS);
  }

  private hearReport(report: Report, bytes: number): void {
    if (report.type === 'up' || report.type === 'exit') {
      this.interpreters[report.runner].hear(report);
      this.processes.tell();
    } else if (report.type !== 'blank') this.turn?.report(report, bytes);
    const isServed = this.turn && report.type === 'call';
    if (!isServed && ++this.strays.reports > MAX_STRAY_REPORTS) this.cell.process.kill();
    this.wake?.();
  }

  hearBreach(breach: Breach): void {
    if (breach === 'maxProcesses') this.interpreters.python.mustReap = true;
    if (this.turn) return this.turn.breach(breach);
    // For memory, the watchdog knew whom to kill.
    if (breach !== 'maxMemoryBytes' && breach !== 'hidden' && !this.isDead) this.processes.killOthers();
    this.owner.onBreach(breach);
  }
}
