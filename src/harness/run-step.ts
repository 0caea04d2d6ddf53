import { runBounded } from './bounded-call.js';
import type { Call } from './call.js';
import { gatherCitations } from './citations.js';
import { toToolMessage } from './history.js';
import type { Reply } from './model.js';
import { deny, isFailure, isSuccess, type Outcome, type Verdict } from './outcome.js';
import { reflect } from './reflection.js';
import { keyOf } from './replay.js';
import { type Claim, planWaves } from './scheduler.js';
import type { Turn } from './turn.js';

/** Runs a reply's calls. The reply joins the history only together with a result for each of them. */
export async function runStep(turn: Turn, { calls, message }: Reply, willGoOn: boolean): Promise<void> {
  const { budget, state, shelf, prompt } = turn;
  const verdicts = new Map<Call, Verdict>();
  const admitted = calls.filter(() => budget.claim('toolCalls'));
  for (const wave of planWaves(admitted, (call) => claimOf(turn, call))) {
    await Promise.all(wave.map(async (call) => verdicts.set(call, await runBounded(turn, call))));
  }

  const overBudget = `The turn's ${budget.limits.maxToolCalls} tool calls were spent, so the tool was not run.`;
  const judged = [];
  for (const call of calls) {
    const verdict = verdicts.get(call) ?? deny('deadline', overBudget);
    if (isSuccess(verdict)) gatherCitations(verdict.content.value, state.citations);
    judged.push({ call, verdict: await shelf.fit(verdict) });
  }

  const failures = judged.filter(({ verdict }) => isFailure(verdict));
  const last = failures.at(-1)?.verdict;
  if (last && last.reason !== 'cancelled') last.content.reflection = await reflect(turn, failures, willGoOn);

  state.addStep(judged.map(toOutcome));
  const results = judged.map(({ call, verdict }) => ({ ...verdict, callId: call.id, toolName: call.safeName }));
  prompt.messages.push(...(message ? [message] : []), toToolMessage(results));
}

function claimOf({ settings, toolbox, state }: Turn, call: Call): Claim {
  const tool = toolbox.find(call.toolName);
  if (!tool || call.flaw) return [];
  if (!settings.parallel || !tool.isReadOnly) return 'alone';
  try {
    // Twins take turns, so that replay control sees the first succeed.
    return [...(tool.listResources?.(call.input) ?? []), ...(tool.isIdempotent ? [keyOf(call)] : [])];
  } catch (error) {
    state.report('resources', error);
    return 'alone';
  }
}

function toOutcome({ call, verdict }: { call: Call; verdict: Verdict }): Outcome {
  const { kind, reason, content, changes = [] } = verdict;
  return {
    kind,
    toolName: call.toolName,
    ...(reason && { reason }),
    callId: call.id,
    input: call.input,
    content,
    changes,
  };
}
