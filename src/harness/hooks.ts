import type { Decision } from './decision.js';
import type { TurnResult } from './turn-result.js';
import type { Problem } from './turn-state.js';

/** A hook that fails is reported in `problems`, and never fails the turn. */
export interface TurnHooks {
  /** `true` or nothing allows the call. `false`, a reason or an exception refuses it. No schema has checked the input. */
  beforeTool?: (call: {
    toolName: string;
    callId: string;
    input: unknown;
    signal: AbortSignal;
    // eslint-disable-next-line @typescript-eslint/no-invalid-void-type -- A hook that only watches returns nothing.
  }) => boolean | string | void | Promise<boolean | string | void>;
  /** Saves what later turns should get as `memory`. */
  remember?: (turn: EndedTurn) => unknown;
  /** Stores the decision record. */
  record?: (decision: Decision) => unknown;
  /** Grades the turn, or schedules that. */
  judge?: (turn: EndedTurn) => unknown;
  /** Hears of each problem as it happens, including a hook's failure after the turn has ended. */
  onProblem?: (problem: Problem) => unknown;
}

export interface EndedTurn extends Omit<TurnResult, 'messages' | 'problems'> {
  message: string;
}
