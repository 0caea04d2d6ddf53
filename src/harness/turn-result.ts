import type { ModelMessage } from 'ai';
import type { Citation } from './citations.js';
import type { Decision, StopReason } from './decision.js';
import type { Outcome } from './outcome.js';
import type { Problem, Trace, Usage } from './turn-state.js';

/** What a turn did. */
export interface TurnResult {
  /** The model's answer, or one sentence on why there is none. */
  text: string;
  stopReason: StopReason;
  /** One for each call, in the model's order. */
  outcomes: Outcome[];
  /** The whole conversation, to pass as the next turn's `history`. */
  messages: ModelMessage[];
  /** Reflections included. */
  usage: Usage;
  citations: Citation[];
  /** SHA-256 of the system prompt, memory, skill instructions, history and message. */
  promptHash: string;
  decision: Decision;
  traces: Trace[];
  /** The model's error is here, as are the failures of hooks. */
  problems: Problem[];
}
