import type { Tool } from 'ai';
import type { Call } from '../call.js';
import type { Verdict } from '../outcome.js';

/** A tool of any kind, as the rest of the harness sees it. */
export interface Callable {
  /** What the model is told. It has no `execute` and checks no input, so the SDK hands every call back untouched. */
  declaration: Tool;
  isReadOnly: boolean;
  isIdempotent: boolean;
  /** It runs in the host or with no sandbox, so it can change more than its result shows. */
  hidesChanges: boolean;
  /** It cannot work without the network. */
  needsNetwork: boolean;
  listResources?(input: unknown): string[];
  /** Returns soon after the turn's cutoff at the latest. */
  run(call: Call): Promise<Verdict>;
}
