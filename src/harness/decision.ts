import type { BudgetLimits, Spent } from './budget.js';
import { isSuccess } from './outcome.js';
import type { Usage } from './turn-state.js';
import type { Turn } from './turn.js';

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

/** @internal */
export function recordDecision(
  { settings, budget, state, prompt }: Turn,
  stopReason: StopReason,
  finishReason?: string,
): Decision {
  const { model, conversationId } = settings;
  const toolsUsed = [...new Set(state.outcomes.filter(isSuccess).map(({ toolName }) => toolName))];
  const durationMs = budget.elapsedMs;
  return {
    version: 1,
    ...(conversationId !== undefined && { conversationId }),
    // The SDK looks a bare name up in its default provider.
    provider: typeof model === 'string' ? 'default' : model.provider,
    model: typeof model === 'string' ? model : model.modelId,
    promptHash: prompt.hash,
    strategy: toolsUsed.length > 0 ? 'retrieval_augmented' : 'direct_answer',
    stopReason,
    ...(finishReason && { finishReason }),
    toolsUsed,
    blockedTools: [...state.blockedTools.keys()],
    repairs: state.repairs,
    budget: budget.limits,
    spent: budget.spent,
    usage: state.usage,
    startedAt: new Date(Date.now() - durationMs).toISOString(),
    durationMs,
  };
}
