import type { Call } from './call.js';
import { hashJson } from './json.js';
import { isSuccess, type Verdict } from './outcome.js';
import type { Callable } from './tools/callable.js';

/** Failures which show that an earlier result no longer holds: someone edited a file, or an artifact has expired. */
const OUTDATING = new Set<string | undefined>(['conflict', 'not-found']);

/** Remembers which idempotent calls have succeeded, for as long as their results can be trusted. */
export class ReplayControl {
  private readonly successes = new Map<string, string>();

  /** The id of the call that this one repeats. */
  findEarlier(call: Call): string | undefined {
    return this.successes.get(keyOf(call));
  }

  note(call: Call, { isIdempotent, hidesChanges }: Callable, verdict: Verdict): void {
    // What such a tool changed, in the directory or anywhere else, is unknown, even if it failed.
    const mayHaveChanged = hidesChanges ? verdict.kind !== 'denied' : Boolean(verdict.changes?.length);
    if (mayHaveChanged || OUTDATING.has(verdict.reason)) this.successes.clear();
    if (isIdempotent && isSuccess(verdict)) this.successes.set(keyOf(call), call.id);
  }
}

export function keyOf({ toolName, input }: Call): string {
  return hashJson([toolName, input]);
}
