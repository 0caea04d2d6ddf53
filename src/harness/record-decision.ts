import type { Decision, StopReason } from './decision.js';
import { isSuccess } from './outcome.js';
import type { Turn } from './turn.js';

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
