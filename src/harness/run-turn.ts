import type { StopReason } from './decision.js';
import { finalize } from './finalize.js';
import { askModel, type Reply } from './model.js';
import { parseTurnOptions, type TurnOptions } from './options.js';
import { runStep } from './run-step.js';
import { loadSdk } from './sdk.js';
import { startTurn, type Turn } from './turn.js';
import type { TurnResult } from './turn-result.js';

/**
 * Lets a model call tools until it answers or the budget ends. Resolves whatever the model, the tools and the hooks
 * do. Only the host's own mistake, such as a bad option, throws.
 */
export async function runTurn(options: TurnOptions): Promise<TurnResult> {
  const start = performance.now();
  const sdk = await loadSdk();
  const turn = startTurn(sdk, parseTurnOptions(options, sdk), start);
  try {
    const { stopReason, answer } = await converse(turn);
    return await finalize(turn, stopReason, answer);
  } finally {
    turn.budget.deadline.dispose();
    turn.shelf.close();
  }
}

async function converse(turn: Turn): Promise<{ stopReason: StopReason; answer?: Reply }> {
  const { budget } = turn;
  while (!budget.deadline.check() && budget.claim('steps')) {
    const reply = await askModel(turn);
    if (!reply) return { stopReason: budget.deadline.check() ?? 'model-error' };
    if (reply.calls.length === 0) return { stopReason: 'answered', answer: reply };
    const isOverBudget = reply.calls.length > budget.countLeft('toolCalls');
    await runStep(turn, reply, !isOverBudget && budget.countLeft('steps') > 0);
    if (isOverBudget) break;
  }
  return { stopReason: budget.deadline.check() ?? 'steps' };
}
