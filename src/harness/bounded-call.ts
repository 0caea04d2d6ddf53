import type { Call } from './call.js';
import { deny, denyDuplicate, denyLate, failWith, isSuccess, type Verdict } from './outcome.js';
import type { Turn } from './turn.js';
import type { Trace } from './turn-state.js';

/** Takes one call through the gates and runs it. It never rejects. */
export async function runBounded(turn: Turn, call: Call): Promise<Verdict> {
  const endTrace = turn.state.startTrace({ type: 'tool', name: call.toolName, callId: call.id });
  const verdict = await passGates(turn, call).catch((error: unknown) => failWith(error, 'internal'));
  endTrace(statusOf(verdict));
  return verdict;
}

async function passGates(turn: Turn, call: Call): Promise<Verdict> {
  const { budget, state, toolbox, replay } = turn;
  const { toolName } = call;
  if (budget.deadline.check()) return denyLate(budget.deadline);

  const blockage = state.blockedTools.get(toolName);
  if (blockage) return deny('blocked', `The tool "${toolName}" is blocked: ${blockage}`, 'Do without it.');

  const tool = toolbox.find(toolName);
  if (!tool) {
    const names = Object.keys(toolbox.declare()).join(', ');
    const hint = names ? `Call one of these: ${names}.` : 'Answer without tools.';
    return deny('validation', `There is no tool named ${JSON.stringify(toolName)}.`, hint);
  }
  if (call.flaw) return deny('validation', call.flaw, "Call again with one JSON object that fits the tool's schema.");

  const earlier = replay.findEarlier(call);
  if (earlier !== undefined) return denyDuplicate(earlier);

  const objection = await askHook(turn, call);
  if (budget.deadline.check()) return denyLate(budget.deadline);
  if (objection) return deny('pre_hook', objection);

  const verdict = await tool.run(call).catch((error: unknown) => failWith(error, 'internal'));
  replay.note(call, tool, verdict);
  if (verdict.isFinal) state.blockedTools.set(toolName, 'it cannot run here, as its first call showed.');
  return verdict;
}

/** A hook that fails refuses the call: it may have been the check that mattered. */
async function askHook({ settings, budget, state }: Turn, { toolName, id, input }: Call): Promise<string | undefined> {
  const { deadline } = budget;
  try {
    const done = await deadline.race(() =>
      settings.hooks.beforeTool?.({ toolName, callId: id, input, signal: deadline.signal }),
    );
    const answer: unknown = done?.value;
    if (answer === undefined || answer === true) return undefined;
    if (answer === false || typeof answer === 'string') return `The host refused the call. ${answer || ''}`.trim();
    throw new Error('beforeTool must return true or nothing to allow a call, and false or a reason to refuse it.');
  } catch (error) {
    state.report('beforeTool', error);
    return 'The host could not check the call, so it was not run.';
  }
}

function statusOf(verdict: Verdict): Trace['status'] {
  if (isSuccess(verdict)) return 'completed';
  if (verdict.kind === 'failure') return verdict.reason === 'cancelled' ? 'cancelled' : 'failed';
  return verdict.kind === 'timeout' ? 'timed_out' : 'denied';
}
