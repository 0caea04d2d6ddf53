import { Deadline } from './deadline.js';

export interface BudgetLimits {
  /** For the whole turn, the model's time included. Default: 60 s. */
  timeoutMs: number;
  /** Requests to the model, without retries and reflections. Default: 6. */
  maxSteps: number;
  /** Every call that the model makes counts, refused ones too. Default: 6. */
  maxToolCalls: number;
  /** Default: 4. */
  maxReflections: number;
}

export type Spent = Record<'steps' | 'toolCalls' | 'reflections', number>;

export const MAX_TOOL_MS = 45_000;

const LIMIT_OF = { steps: 'maxSteps', toolCalls: 'maxToolCalls', reflections: 'maxReflections' } as const;

/** What one turn may spend, and has spent. */
export class Budget {
  readonly deadline: Deadline;
  readonly spent: Spent = { steps: 0, toolCalls: 0, reflections: 0 };

  constructor(
    readonly limits: BudgetLimits,
    private readonly start: number,
    signal?: AbortSignal,
  ) {
    this.deadline = new Deadline(start + limits.timeoutMs, signal);
  }

  countLeft(what: keyof Spent): number {
    return this.limits[LIMIT_OF[what]] - this.spent[what];
  }

  /** Takes one, if one is left. */
  claim(what: keyof Spent): boolean {
    if (this.countLeft(what) <= 0) return false;
    this.spent[what]++;
    return true;
  }

  get elapsedMs(): number {
    return Math.round(performance.now() - this.start);
  }

  /** All that remains, up to the cap. A tool thus has 5 s or more whenever the turn has, and never outlasts it. */
  get toolMs(): number {
    return Math.min(MAX_TOOL_MS, Math.max(1, Math.ceil(this.deadline.remainingMs)));
  }
}
