import type { Guarantee } from '../sandbox/backend.js';
import { InlineToolError, publicly } from '../tool/errors.js';
import type { InlineTool } from '../tool/inline-tool.js';
import type { StandardSchema } from '../tool/schema.js';
import type { SkillContext } from '../workspace/context.js';
import type { Draft } from '../workspace/draft/draft.js';
import { Lifetime } from '../workspace/lifetime.js';
import { type Target, targets } from '../workspace/target.js';
import { runCall, warmUp } from './call.js';
import { type Diagnosis, diagnose } from './diagnose.js';
import {
  type CallOptions,
  type CallSettings,
  type ExecutorOptions,
  parseCallOptions,
  parseExecutorOptions,
} from './options.js';
import type { ToolResult } from './result.js';
import { Services } from './services.js';

/** Runs tools in sandboxes. Make one and keep it: it holds the spare interpreters that make calls fast. */
export class InlineToolExecutor implements AsyncDisposable {
  /** @internal What every call that runs is held to. */
  readonly required: readonly Guarantee[];
  readonly #services: Services;
  readonly #lifetime = new Lifetime('The executor is closed; make a new one.');

  constructor(options?: ExecutorOptions) {
    this.#services = new Services(parseExecutorOptions(options));
    this.required = this.#services.settings.require;
    this.#lifetime.onEnd(() => this.#services.close());
  }

  /** Resolves whatever the tool is or does. Only the host's own mistake, such as a bad option, throws. */
  execute<Value>(
    tool: InlineTool & { outputSchema: StandardSchema<Value> },
    context: SkillContext | Draft,
    call?: CallOptions,
  ): Promise<ToolResult<Value>>;
  execute(tool: InlineTool, context: SkillContext | Draft, call?: CallOptions): Promise<ToolResult>;
  execute(tool: InlineTool, context: SkillContext | Draft, call?: CallOptions): Promise<ToolResult> {
    return this.#whileOpen(context, (target) => {
      const settings = parseCallOptions(call);
      const functions = markAwaited(settings.functions, this.#lifetime, target.lifetime);
      return runCall(this.#services, tool, target, { ...settings, functions });
    });
  }

  /** Resolves when a spare is ready for this context, and for the tool's language and capabilities (default: Python). */
  warm(context: SkillContext, tool: InlineTool = { code: 'pass' }): Promise<void> {
    return this.#whileOpen(context, (target) => warmUp(this.#services, tool, target, parseCallOptions({})));
  }

  /** What this machine enforces, found by starting real sandboxes, and how to get the rest. */
  diagnose(): Promise<Diagnosis> {
    return publicly(() => this.#lifetime.run(() => diagnose(this.#services)));
  }

  /** Refuses new calls, waits for running ones, and ends the spares. A host that never calls it still exits. */
  close(): Promise<void> {
    return publicly(() => this.#lifetime.end());
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #whileOpen<T>(context: object, work: (target: Target) => Promise<T>): Promise<T> {
    return publicly(() => {
      const target = targets.get(context);
      if (!target)
        throw new InlineToolError(
          'invalid-option',
          'The context must come from "await SkillContext.open()", or be a draft of one.',
        );
      return this.#lifetime.run(() => target.lifetime.run(() => work(target)));
    });
  }
}

/** A host function that closes what its call runs in must not wait for that call. */
function markAwaited(
  functions: CallSettings['functions'],
  outer: Lifetime,
  inner: Lifetime,
): CallSettings['functions'] {
  return Object.fromEntries(
    Object.entries(functions).map(([name, given]) => [
      name,
      function (this: { signal: AbortSignal }, ...args: unknown[]) {
        return outer.runAwaited(this.signal, () => inner.runAwaited(this.signal, () => given.apply(this, args)));
      },
    ]),
  );
}
