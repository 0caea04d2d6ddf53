import type { ToolError } from '../base/errors.js';
import type { Limits } from '../base/limits.js';
import type { Snapshot } from '../cell/stage.js';
import { type Breach, isOfFiles } from '../cell/watchdog/watched-job.js';
import type { ExecutorState } from '../executor/call.js';
import type { Target } from '../workspace/target.js';
import type { SessionInterpreter } from './interpreter.js';
import type { RunnerName } from './keeper.js';
import { SessionCell } from './session-cell.js';
import { Variables, type Verdict } from './variables.js';

/** Keeps a session in a working cell, and knows what its next result has to tell. Only the call whose turn it is uses it. */
export class CellHolder {
  readonly variables = new Variables();
  cell?: SessionCell;
  private readonly notices = new Set<string>();
  private calls = 0;
  /** When the last call began or ended. */
  private markMs = 0;
  private hasExcess = false;
  /** A writer may have outlasted the last clearing. */
  private mayHaveExcess = false;

  /** `onExcess` asks for a turn in which to call `clearExcess`. */
  constructor(
    readonly executor: ExecutorState,
    readonly target: Target,
    readonly limits: Limits,
    private readonly onExcess: () => void,
  ) {}

  async start(signal?: AbortSignal): Promise<SessionCell> {
    const { executor, target, limits } = this;
    const onBreach = (breach: Breach): void => this.noteBreach(breach);
    const notify = (notice: string): void => void this.notices.add(notice);
    return (this.cell ??= await SessionCell.start({ executor, target, limits, onBreach, notify }, signal));
  }

  async prepare(
    runner: RunnerName,
    snapshot: Snapshot,
    signal?: AbortSignal,
  ): Promise<{ host: SessionCell; interpreter: SessionInterpreter; wasWarm: boolean }> {
    this.cell?.cell.process.drain();
    this.cell?.processes.hearBreaches();
    if (this.mayHaveExcess && (await this.cell?.scratch.isOverLimit().catch(() => false)))
      this.cell?.hearBreach('maxWriteBytes');
    this.mayHaveExcess = false;
    await this.clearExcess();
    if (this.cell && !this.cell.isDead && !this.cell.isIntact())
      await this.empty('its directory or its files in the state folder were removed');
    await this.dropIfDead();
    const host = await this.start(signal);
    const wasWarm = host.interpreters[runner].pids.length > 0;
    await host.follow(snapshot);
    const interpreter = await host.rouse(runner, signal);
    this.markMs = Date.now();
    return { host, interpreter, wasWarm };
  }

  /** After a call's changes have landed, or not. False if scratch space had to be cleared, and could not be. */
  async settle(host: SessionCell, stoppedBy?: Pick<ToolError, 'limit'>): Promise<boolean> {
    const isCleared = !isOfFiles(stoppedBy?.limit) || (await this.clearScratch(host));
    this.markMs = Date.now();
    try {
      if (!host.isDead && host.isUnsettled) await host.follow(this.target.snapshot());
    } catch (error) {
      await this.empty(`its files could not be put in order (${(error as Error).message})`);
    }
    await this.dropIfDead();
    return isCleared;
  }

  /** Takes back what background processes wrote past the limit. */
  async clearExcess(): Promise<void> {
    const { cell: host } = this;
    if (!this.hasExcess || !host) return;
    this.hasExcess = false;
    using deferral = host.processes.deferBreaches();
    await host.collect(this.target.snapshot(), 0).catch(() => undefined);
    if (await this.settle(host, { limit: 'maxWriteBytes' })) host.processes.noteCleared('maxWriteBytes', 'background');
  }

  /** `cause` completes "The session was emptied, since …". */
  async empty(cause: string): Promise<void> {
    const { cell } = this;
    if (!cell) return;
    this.cell = undefined;
    this.variables.loseAll(cause);
    await cell.dispose();
  }

  peek(runner: RunnerName): Verdict {
    if (this.cell?.isDead) this.variables.loseAll(describeDeath(this.cell));
    return this.variables.peek(runner, this.cell?.interpreters[runner]);
  }

  countCall(): number {
    return ++this.calls;
  }

  takeNotices(): string[] {
    const notices = [...this.notices];
    this.notices.clear();
    return notices;
  }

  private async dropIfDead(): Promise<void> {
    if (this.cell?.isDead) await this.empty(describeDeath(this.cell));
  }

  private async clearScratch({ scratch }: SessionCell): Promise<boolean> {
    this.mayHaveExcess = true;
    const hasRemoved = await scratch.clear(this.markMs).catch(() => undefined);
    if (hasRemoved)
      this.notices.add('The latest files in $TMPDIR and $HOME were removed, to get back under the limit.');
    return hasRemoved !== undefined && !(await scratch.isOverLimit().catch(() => true));
  }

  private noteBreach(breach: Breach): void {
    const cause = breach === 'hidden' ? 'ran a program that it may not read' : `went over its limit (${breach})`;
    const cure = isOfFiles(breach)
      ? 'Its background processes were killed, and their writes taken back'
      : 'Processes were killed';
    this.notices.add(`Between calls, the session ${cause}. ${cure}.`);
    if (!isOfFiles(breach) || this.hasExcess) return;
    this.hasExcess = true;
    this.onExcess();
  }
}

function describeDeath({ processes }: SessionCell): string {
  const breach = processes.watch.breach();
  if (breach === 'blind') return 'the host could no longer watch its limits';
  return breach ? `it could not be held to its limit (${breach})` : 'its sandbox was killed';
}
