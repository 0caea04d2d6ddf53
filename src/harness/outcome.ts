import type { ToolResultPart } from 'ai';
import { type FileChange, InlineToolError } from '../index.js';
import type { Deadline } from './deadline.js';
import { describeThrown } from './text.js';

/** What became of one call. */
export interface Outcome {
  kind: 'result' | 'timeout' | 'failure' | 'denied' | 'artifact';
  /** As the model knows it. */
  toolName: string;
  /** For a failure, its error code. For a denial: `duplicate`, `blocked`, `pre_hook`, `validation`, `deadline` or `write_denied`. */
  reason?: string;
  callId: string;
  input: unknown;
  /** The JSON that the model sees. */
  content: Record<string, unknown>;
  /** What the call changed, and was kept. */
  changes: FileChange[];
}

export type Denial = 'duplicate' | 'blocked' | 'pre_hook' | 'validation' | 'deadline' | 'write_denied';

/** The parts of a host tool's output that are not text, such as pictures. */
export type Media = Extract<ToolResultPart['output'], { type: 'content' }>['value'];

/** An outcome that is not yet filed under its call. */
export interface Verdict extends Pick<Outcome, 'kind' | 'reason' | 'content'> {
  changes?: FileChange[];
  media?: Media;
  /** No other input would fare better, so the tool is blocked for the rest of the turn. */
  isFinal?: boolean;
}

export function isSuccess({ kind }: Verdict): boolean {
  return kind === 'result' || kind === 'artifact';
}

export function isFailure({ kind }: Verdict): boolean {
  return kind === 'failure' || kind === 'timeout';
}

export function deny(reason: Denial, error: string, hint?: string): Verdict {
  return { kind: 'denied', reason, content: { error, denied: reason, ...(hint && { hint }) } };
}

export function denyDuplicate(earlierId: string): Verdict {
  const warning = 'This call has already succeeded with the same input, and was not run again. Use that result.';
  return { kind: 'denied', reason: 'duplicate', content: { warning, denied: 'duplicate', duplicate_of: earlierId } };
}

export function denyLate(deadline: Deadline, consequence = 'the tool was not run'): Verdict {
  return deny(
    'deadline',
    `The turn ${deadline.check() === 'cancelled' ? 'was cancelled' : 'ran out of time'}, so ${consequence}.`,
  );
}

export function fail(code: string, error: string, details: object = {}): Verdict {
  return { kind: 'failure', reason: code, content: { error, code, ...details } };
}

export function failWith(thrown: unknown, code: string): Verdict {
  return fail(thrown instanceof InlineToolError ? thrown.code : code, describeThrown(thrown));
}

/** For a value that the host's code made: it may be no JSON, or be changed after the call. */
export function copyAsJson(verdict: Verdict): Verdict {
  try {
    return { ...verdict, content: JSON.parse(JSON.stringify(verdict.content)) as Verdict['content'] };
  } catch (error) {
    const { changes } = verdict.content;
    const problem = `The tool ran, but its result is not JSON. ${describeThrown(error)}`;
    return { ...verdict, ...fail('invalid-output', problem, changes ? { changes } : {}) };
  }
}

export function timeOut(error: string, details: object = {}): Verdict {
  return { kind: 'timeout', content: { error, timed_out: true, hint: 'Do less in one call.', ...details } };
}

/** For a call that was running when the turn ended. */
export function interrupt(deadline: Deadline, details: object = {}): Verdict {
  return deadline.check() === 'cancelled'
    ? fail('cancelled', 'The turn was cancelled while the tool ran.', details)
    : timeOut('The turn ran out of time while the tool ran.', details);
}
