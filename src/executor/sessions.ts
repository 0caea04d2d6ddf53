import type { Lifetime } from '../base/lifetime.js';
import type { Limits } from '../base/limits.js';
import type { SkillContext } from '../workspace/context.js';
import type { Target } from '../workspace/target.js';
import type { CallSettings } from './options.js';
import type { ToolResult } from './result.js';

/** One lasting sandbox. Pass it to `execute` in place of a context. */
export interface Session extends AsyncDisposable {
  readonly context: SkillContext;
  /** Waits for running calls, then ends every process of the session. */
  close(): Promise<void>;
}

/** @internal What is behind a Session. `session/` has it, and is loaded on first use. */
export interface SessionCalls {
  readonly lifetime: Lifetime;
  readonly target: Target;
  readonly limits: Limits;
  execute(given: unknown, call: CallSettings): Promise<ToolResult>;
}
