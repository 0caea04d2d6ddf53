import { hashJson } from './json.js';
import type { Call } from './model.js';
import { isSuccess, type Verdict } from './outcome.js';
import type { Callable } from './tools/toolbox.js';

/** Remembers which idempotent calls have succeeded, for as long as their results can be trusted. */
export class ReplayControl {
  private readonly successes = new Map<string, { callId: string; runsInHost: boolean }>();

  /** The id of the call that this one repeats. */
  findEarlier(call: Call): string | undefined {
    return this.successes.get(keyOf(call))?.callId;
  }

  note(call: Call, { isIdempotent, runsInHost }: Callable, verdict: Verdict): void {
    if (verdict.changes?.length) this.successes.clear();
    else if (runsInHost && verdict.kind !== 'denied') {
      // What a host tool did to the directory is unknown, even if it failed.
      for (const [key, earlier] of this.successes) if (!earlier.runsInHost) this.successes.delete(key);
    }
    if (isIdempotent && isSuccess(verdict)) this.successes.set(keyOf(call), { callId: call.id, runsInHost });
  }
}

export function keyOf({ toolName, input }: Call): string {
  return hashJson([toolName, input]);
}
