import pLimit from 'p-limit';
import { waitForPlace } from '../base/abort.js';
import { InlineToolError, toToolError } from '../base/errors.js';
import { Lifetime } from '../base/lifetime.js';
import type { Limits } from '../base/limits.js';
import { type ExecutorState, runCall } from '../executor/call.js';
import { finishCall } from '../executor/finish-call.js';
import type { CallSettings, SessionSettings } from '../executor/options.js';
import { acceptTool } from '../executor/request.js';
import type { ToolResult } from '../executor/result.js';
import type { SessionCalls } from '../executor/sessions.js';
import { nameOf } from '../tool/inline-tool.js';
import { startCall } from '../workspace/invocation.js';
import type { Target } from '../workspace/target.js';
import { CellHolder } from './cell-holder.js';
import type { RunnerName } from './keeper.js';
import { chooseRoute } from './routing.js';
import { addVerdicts, findRunner, runSessionCall } from './session-call.js';

/** What is behind a Session: it gives calls their turns, and ends the cell when idle or closed. */
export class OpenSession implements SessionCalls {
  readonly lifetime: Lifetime;
  private readonly holder: CellHolder;
  private readonly turns = pLimit(1);
  private readonly idleTimer?: NodeJS.Timeout;

  private constructor(
    private readonly executor: ExecutorState,
    readonly target: Target,
    { idleMs, limits }: SessionSettings,
  ) {
    this.lifetime = new Lifetime('The session is closed; open a new one.', target.lifetime);
    this.holder = new CellHolder(executor, target, limits, () => this.tidy(() => this.holder.clearExcess()));
    const emptyIfIdle = (): void => {
      if (this.lifetime.workCount === 0) this.tidy(() => this.holder.empty(`it had no call for ${idleMs} ms (idleMs)`));
    };
    if (idleMs !== Infinity) this.idleTimer = setTimeout(emptyIfIdle, idleMs).unref();
    this.lifetime.onEnd(() => {
      clearTimeout(this.idleTimer);
      return this.turns(() => this.holder.empty('it was closed'));
    });
  }

  static async open(executor: ExecutorState, target: Target, settings: SessionSettings): Promise<OpenSession> {
    const session = new OpenSession(executor, target, settings);
    try {
      await target.workspace.recoverCommit();
      await session.turns(() => session.holder.start());
      session.idleTimer?.refresh();
      return session;
    } catch (error) {
      await session.lifetime.end();
      throw error;
    }
  }

  get limits(): Limits {
    return this.holder.limits;
  }

  async execute(given: unknown, settings: CallSettings): Promise<ToolResult> {
    const { executor, target, holder } = this;
    const start = startCall(nameOf(given), settings.id);
    let runner: RunnerName = 'python';
    try {
      // As it is now, since its caller goes on while it waits.
      const tool = acceptTool(given);
      runner = findRunner(tool);
      const isNested = this.lifetime.isWaitingForCaller();
      using turn = isNested ? undefined : { [Symbol.dispose]: await waitForPlace(this.turns, settings.signal) };
      const { isInside, call, notices } = await chooseRoute(tool, settings, target.workspace.settings, holder.limits);
      if (isNested && isInside) throw new InlineToolError('invalid-option', NESTED);
      if (isInside) return addVerdicts(await runSessionCall(holder, tool, call, start), [{ state: 'kept', notices }]);
      const result = await runCall(
        { ...executor, settings: { ...executor.settings, limits: holder.limits } },
        given,
        target,
        call,
      );
      return addVerdicts(result, [holder.peek(runner), { state: 'kept', notices }]);
    } catch (error) {
      if (error instanceof InlineToolError && error.code === 'invalid-option') throw error;
      const facts = { start, queuedMs: start.elapsedMs(), display: settings.display ?? true };
      return addVerdicts(finishCall({ ...facts, outcome: { error: toToolError(error) } }, target.workspace), [
        holder.peek(runner),
      ]);
    } finally {
      this.idleTimer?.refresh();
    }
  }

  /** Work between calls. It has nobody to fail to, and the next call meets whatever it could not mend. */
  private tidy(work: () => Promise<void>): void {
    this.turns(work).catch(() => undefined);
  }
}

const NESTED =
  'A session takes one call at a time, so a host function cannot run code in the session that waits for it. Use session.context.';
