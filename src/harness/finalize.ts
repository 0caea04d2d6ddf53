import type { ModelMessage } from 'ai';
import { appendCitations } from './citations.js';
import { raceWithin } from './deadline.js';
import type { StopReason } from './decision.js';
import type { EndedTurn } from './hooks.js';
import { freezeDeeply } from './json.js';
import type { Reply } from './model.js';
import { recordDecision } from './record-decision.js';
import type { Turn } from './turn.js';
import type { TurnResult } from './turn-result.js';

const MAX_HOOK_MS = 2000;
/** How long after the turn's cutoff hooks are still waited for. */
const HOOK_GRACE_MS = 120;

// These may be shown to a user, so the provider's own words stay in `problems`.
const CLOSING_WORDS: Record<StopReason, string> = {
  answered: '(No answer.)',
  deadline: 'The turn ran out of time before there was an answer.',
  steps: 'The turn ran out of steps or tool calls before there was an answer.',
  cancelled: 'The turn was cancelled before there was an answer.',
  'model-error': 'The model failed before there was an answer.',
};

/** @internal */
export async function finalize(turn: Turn, stopReason: StopReason, answer?: Reply): Promise<TurnResult> {
  const { settings, state, prompt } = turn;
  const citations = [...state.citations.values()];
  const closing = CLOSING_WORDS[stopReason];
  // Hooks that are still running share this with the caller, so neither can change it under the other.
  const facts = freezeDeeply({
    text: answer ? appendCitations(answer.text, settings.showCitations ? citations : []) : closing,
    stopReason,
    outcomes: state.outcomes,
    usage: state.usage,
    citations,
    promptHash: prompt.hash,
    decision: recordDecision(turn, stopReason, answer?.finishReason),
    traces: state.traces,
  });
  await runHooks(turn, Object.freeze({ ...facts, message: settings.message }));
  // Some providers refuse a user's message that follows a tool's result or another user's message.
  const last: ModelMessage = (answer?.text.trim() ? answer.message : undefined) ?? {
    role: 'assistant',
    content: closing,
  };
  return { ...facts, messages: [...prompt.messages, last], problems: [...state.problems] };
}

async function runHooks({ settings: { hooks }, budget, state }: Turn, ended: EndedTurn): Promise<void> {
  const starters = {
    remember: () => hooks.remember?.(ended),
    record: () => hooks.record?.(ended.decision),
    judge: () => hooks.judge?.(ended),
  };
  const pending = new Set((['remember', 'record', 'judge'] as const).filter((name) => hooks[name]));
  const running = [...pending].map(async (name) => {
    try {
      await starters[name]();
    } catch (error) {
      state.report(name, error);
    }
    pending.delete(name);
  });
  if (running.length === 0) return;
  const { deadline } = budget;
  const all = Promise.all(running);
  await raceWithin(MAX_HOOK_MS, deadline, () => all);
  if (deadline.check()) await raceWithin(Math.max(5, deadline.remainingMs + HOOK_GRACE_MS), undefined, () => all);
  for (const name of pending)
    state.report(name, 'The hook was still running when the turn ended, and was left to run.');
}
