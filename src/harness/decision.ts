import type { BudgetLimits, Spent } from './budget.js';
import type { Usage } from './turn-state.js';

export type StopReason = 'answered' | 'deadline' | 'steps' | 'cancelled' | 'model-error';

/** How a turn came to its end, as JSON for a log. It holds none of the conversation's text. */
export interface Decision {
  version: 1;
  conversationId?: string;
  provider: string;
  model: string;
  promptHash: string;
  /** `retrieval_augmented` if any tool gave a result. */
  strategy: 'direct_answer' | 'retrieval_augmented';
  stopReason: StopReason;
  /** Why the model ended its answer; `length` means that it was cut off. */
  finishReason?: string;
  /** Those that gave a result. */
  toolsUsed: string[];
  blockedTools: string[];
  /** Calls of a tool that failed, or refused its input, in an earlier step. */
  repairs: number;
  budget: BudgetLimits;
  spent: Spent;
  usage: Usage;
  startedAt: string;
  durationMs: number;
}
