import type { FileChange, ToolResult } from '../../index.js';
import { findModelHint } from '../../toolset/model-hint.js';
import { deny, fail, interrupt, timeOut, type Verdict } from '../outcome.js';
import type { TurnParts } from '../turn-parts.js';

const MAX_CHANGES_SHOWN = 50;
const NOTHING_KEPT = { note: 'Its file changes were not kept.' };

/** Turns the executor's result, or the lack of one after the cutoff, into an outcome. */
export function judgeResult(result: ToolResult | undefined, { budget, settings }: TurnParts): Verdict {
  const { deadline } = budget;
  if (!result) return interrupt(deadline, NOTHING_KEPT);
  const { stdout, stderr, truncated, changes, committed, notices, error } = result;
  const output = {
    ...(stdout && { stdout }),
    ...(stderr && { stderr }),
    ...(truncated && { truncated }),
    ...(notices.length > 0 && { notices }),
  };
  const details = { ...output, ...(changes.length > 0 && NOTHING_KEPT) };
  // What was committed has happened, on time or not, and must be told.
  if (deadline.check() && !committed) return interrupt(deadline, details);

  if (!error) {
    const { value } = result;
    const shown = { ...output, ...(committed && { changes: listChanges(changes) }) };
    const content = value === null && stdout ? shown : { value, ...shown };
    return { kind: 'result', content, changes: committed ? changes : [] };
  }
  const { code, message, traceback, capability } = error;
  const hint = findModelHint(error);
  if (code === 'invalid-input') return deny('validation', message, hint ?? "Make the input fit the tool's schema.");
  if (code === 'timeout') return timeOut(message, details);
  if (capability === 'network' && !settings.network) {
    return fail(code, 'Network access denied: this turn has no network.', { hint: 'Do without it.', ...details });
  }
  // A tool that asks for more than the context grants is refused before a sandbox is chosen.
  const isFinal = code === 'unavailable' || code === 'invalid-tool' || (capability && !result.sandbox.isolation);
  return { ...fail(code, message, { ...(hint && { hint }), ...(traceback && { traceback }), ...details }), isFinal };
}

function listChanges(changes: FileChange[]): string[] {
  const shown = changes.slice(0, MAX_CHANGES_SHOWN).map(({ kind, path }) => `${kind} ${path}`);
  return changes.length > shown.length ? [...shown, `and ${changes.length - shown.length} more`] : shown;
}
