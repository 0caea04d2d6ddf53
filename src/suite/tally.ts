import { type Attempt, toUnknown } from './run.js';
import type { Case } from './suite.js';
import type { Verdict } from './verdict.js';

/** Given each time that an attempt ends. */
export interface Progress {
  done: number;
  total: number;
  /** Of all attempts so far. */
  counts: Record<Verdict, number>;
  caseId: string;
  verdict: Verdict;
}

/** @internal One attempt to be made. */
export interface Slot {
  caseIndex: number;
  testCase: Case;
  number: number;
  attempt?: Attempt;
}

/** @internal The attempts of a run. Each counts once, however often it is reported. */
export interface Tally {
  /** Every case's first attempt comes first, so that an outage or a cancellation hits all cases alike. */
  slots: Slot[];
  record(slot: Slot, attempt: Attempt): void;
  isComplete(): boolean;
  /** Makes all that has not been recorded `unknown`. */
  abandon(reason: string): void;
}

/** @internal */
export function createTally(cases: Case[], repeats: number, onProgress?: (progress: Progress) => unknown): Tally {
  const slots: Slot[] = Array.from({ length: repeats }).flatMap((_, round) =>
    cases.map((testCase, caseIndex) => ({ caseIndex, testCase, number: round + 1 })),
  );
  const counts = { pass: 0, fail: 0, unknown: 0 };
  let done = 0;
  const tell = async ({ id: caseId }: Case, { verdict }: Attempt): Promise<void> => {
    await onProgress?.({ done, total: slots.length, counts: { ...counts }, caseId, verdict });
  };
  const record: Tally['record'] = (slot, attempt) => {
    if (slot.attempt) return;
    slot.attempt = { ...attempt, number: slot.number };
    done++;
    counts[attempt.verdict]++;
    // A broken progress bar is no reason to lose a run.
    tell(slot.testCase, attempt).catch(() => undefined);
  };
  return {
    slots,
    record,
    isComplete: () => done === slots.length,
    abandon: (reason) => slots.forEach((slot) => record(slot, toUnknown(slot.number, reason))),
  };
}
