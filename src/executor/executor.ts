import { AsyncResource } from 'node:async_hooks';
import { InlineToolError, withPublicErrors } from '../base/errors.js';
import { Lifetime } from '../base/lifetime.js';
import { CellPool } from '../cell/cell-pool.js';
import type { HostFunction } from '../cell/job/job.js';
import type { Guarantee } from '../sandbox/backend.js';
import type { InlineTool } from '../tool/inline-tool.js';
import type { StandardSchema } from '../tool/schema.js';
import type { Draft, SkillContext } from '../workspace/context.js';
import { type Target, targets } from '../workspace/target.js';
import { type ExecutorState, runCall } from './call.js';
import { diagnose, type Diagnosis } from './diagnose.js';
import { FactoryCache } from './factories.js';
import { Machine } from './machine.js';
import {
  type CallOptions,
  type CallSettings,
  type ExecutorOptions,
  parseCallOptions,
  parseExecutorOptions,
  parseSessionOptions,
  type SessionOptions,
} from './options.js';
import { CallQueue } from './queue.js';
import type { ToolResult } from './result.js';
import type { Session, SessionCalls } from './sessions.js';
import { readTerms, type Terms } from './terms.js';
import { traceCall } from './trace-call.js';
import { warmUp } from './warm-up.js';

/** Runs tools in sandboxes. Make one and keep it: it holds the spare interpreters that make calls fast. */
export class InlineToolExecutor implements AsyncDisposable {
  /** @internal What every call that runs is held to. */
  readonly required: readonly Guarantee[];
  readonly #state: ExecutorState;
  readonly #sessions = new WeakMap<object, SessionCalls>();
  readonly #lifetime = new Lifetime('The executor is closed; make a new one.');

  constructor(options?: ExecutorOptions) {
    const settings = parseExecutorOptions(options);
    const [factoryCache, pool] = [new FactoryCache(settings.spares > 0), new CellPool(settings.spares)];
    const [machine, queue] = [new Machine(settings), new CallQueue(settings.concurrency)];
    this.#state = { settings, machine, queue, factoryCache, pool };
    this.required = settings.require;
    this.#lifetime.onEnd(() => pool.close().then(() => factoryCache.close()));
  }

  /** Resolves whatever the tool is or does. Only the host's own mistake, such as a bad option, throws. */
  execute<Value>(
    tool: InlineTool & { outputSchema: StandardSchema<Value> },
    context: SkillContext | Draft | Session,
    call?: CallOptions,
  ): Promise<ToolResult<Value>>;
  execute(tool: InlineTool, context: SkillContext | Draft | Session, call?: CallOptions): Promise<ToolResult>;
  execute(tool: InlineTool, context: SkillContext | Draft | Session, call?: CallOptions): Promise<ToolResult> {
    return traceCall(tool, (id) => this.#execute(tool, context, call, id));
  }

  /** Opens a sandbox that lasts: calls in it share variables, scratch space and background processes. */
  openSession(context: SkillContext | Draft, options?: SessionOptions): Promise<Session> {
    return this.#whileOpen(context, async (target) => {
      const settings = parseSessionOptions(options, this.#state.settings.limits);
      const { OpenSession } = await import('../session/session.js');
      const opened = await OpenSession.open(this.#state, target, settings);
      const { lifetime } = opened;
      for (const owner of [this.#lifetime, target.lifetime])
        void lifetime.ended.then(owner.onEnd(() => lifetime.end()));
      const close = (): Promise<void> => withPublicErrors(() => lifetime.end());
      const session = {
        context: 'context' in context ? context.context : context,
        close,
        [Symbol.asyncDispose]: close,
      };
      this.#sessions.set(session, opened);
      return session;
    });
  }

  /** Resolves when a spare is ready for this context, and for the tool's language and capabilities (default: Python). */
  warm(context: SkillContext, tool: InlineTool = { code: 'pass' }): Promise<void> {
    return this.#whileOpen(context, (target) => warmUp(this.#state, tool, target));
  }

  /** @internal What holds for calls in that place, for those who tell a model. Undefined if it is no place of this executor's. */
  readTerms(context: object, call?: CallOptions): Terms | undefined {
    const session = this.#sessions.get(context);
    const target = session?.target ?? targets.get(context);
    return target && readTerms(this.#state.settings, target, session?.limits, parseCallOptions(call));
  }

  /** What this machine enforces, found by starting real sandboxes, and how to get the rest. */
  diagnose(): Promise<Diagnosis> {
    return withPublicErrors(() => this.#lifetime.run(() => diagnose(this.#state.machine, this.#state.factoryCache)));
  }

  /** Refuses new calls, waits for running ones, and ends the sessions and the spares. A host that never calls it still exits. */
  close(): Promise<void> {
    return withPublicErrors(() => this.#lifetime.end());
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #execute(
    tool: InlineTool,
    context: object,
    call: CallOptions | undefined,
    id: string | undefined,
  ): Promise<ToolResult> {
    const parse = (lifetime: Lifetime): CallSettings => {
      const settings = parseCallOptions(call);
      return {
        ...settings,
        ...bindCallbacks(this.#wrapFunctions(settings.functions, lifetime), settings.onOutput),
        id,
      };
    };
    const session = this.#sessions.get(context);
    if (!session)
      return this.#whileOpen(context, (target) => runCall(this.#state, tool, target, parse(target.lifetime)));
    const { lifetime } = session;
    return withPublicErrors(() => this.#lifetime.run(() => lifetime.run(() => session.execute(tool, parse(lifetime)))));
  }

  #whileOpen<T>(context: object, work: (target: Target) => Promise<T>): Promise<T> {
    return withPublicErrors(() => {
      const target = targets.get(context);
      if (!target)
        throw new InlineToolError(
          'invalid-option',
          'The context must come from "await SkillContext.open()", or be a draft of one. A session runs calls only for the executor that opened it.',
        );
      return this.#lifetime.run(() => target.lifetime.run(() => work(target)));
    });
  }

  /** A host function may execute another tool, or close what its call runs in. Neither must wait for that call. */
  #wrapFunctions(functions: Record<string, HostFunction>, place: Lifetime): Record<string, HostFunction> {
    const [{ queue }, lifetime] = [this.#state, this.#lifetime];
    const wrap = (given: HostFunction): HostFunction =>
      function (...args) {
        const { signal } = this;
        const invoke = (): unknown => place.runAwaited(signal, () => given.apply(this, args));
        return queue.runInside(signal, () => lifetime.runAwaited(signal, invoke));
      };
    return Object.fromEntries(Object.entries(functions).map(([name, given]) => [name, wrap(given)]));
  }
}

/** They are called from the cell's pipes, whose async context is that of whichever call started the cell. */
function bindCallbacks(
  functions: Record<string, HostFunction>,
  onOutput: CallSettings['onOutput'],
): Partial<CallSettings> {
  const entries = Object.entries(functions);
  if (entries.length === 0 && !onOutput) return {};
  const resource = new AsyncResource('InlineToolCall');
  return {
    functions: Object.fromEntries(entries.map(([name, given]) => [name, resource.bind(given)])),
    onOutput: onOutput && resource.bind(onOutput),
  };
}
