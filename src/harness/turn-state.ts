import type { LanguageModelUsage } from 'ai';
import { clip } from '../toolset/report.js';
import type { Budget } from './budget.js';
import type { Citation } from './citations.js';
import { isFailure, type Outcome } from './outcome.js';
import { describeThrown } from './text.js';

export type Usage = Record<'inputTokens' | 'outputTokens' | 'totalTokens', number>;

/** One request to the model, or one call of a tool. Times count from the start of the turn. */
export interface Trace {
  type: 'model' | 'reflection' | 'tool';
  /** A call's tool and id. */
  name?: string;
  callId?: string;
  status: 'completed' | 'failed' | 'denied' | 'timed_out' | 'cancelled';
  startMs: number;
  durationMs: number;
}

/** Something that went wrong outside the tools' own code. */
export interface Problem {
  source:
    | 'model'
    | 'reflection'
    | 'tools'
    | 'resources'
    | 'artifacts'
    | 'confirmWrite'
    | 'beforeTool'
    | 'remember'
    | 'record'
    | 'judge';
  message: string;
}

const MAX_PROBLEM_CHARS = 2000;

/**
 * What a turn has gathered. Work that can be late (a request, a tool, a hook) is never handed this: it returns to a
 * race against the deadline, and only what wins that race is written here.
 */
export class TurnState {
  readonly usage: Usage = { inputTokens: 0, outputTokens: 0, totalTokens: 0 };
  readonly outcomes: Outcome[] = [];
  readonly traces: Trace[] = [];
  readonly problems: Problem[] = [];
  readonly citations = new Map<string, Citation>();
  /** Each with the reason that the model is given. */
  readonly blockedTools = new Map<string, string>();
  /** Calls of a tool that failed, or refused its input, in an earlier step. */
  repairs = 0;
  private readonly toolsToRepair = new Set<string>();

  constructor(
    private readonly budget: Budget,
    private readonly onProblem?: (problem: Problem) => unknown,
  ) {}

  addTokens({ inputTokens = 0, outputTokens = 0, totalTokens }: LanguageModelUsage): void {
    this.usage.inputTokens += inputTokens;
    this.usage.outputTokens += outputTokens;
    this.usage.totalTokens += totalTokens ?? inputTokens + outputTokens;
  }

  /** Returns the function that ends the trace. */
  startTrace(subject: Pick<Trace, 'type' | 'name' | 'callId'>): (status: Trace['status']) => void {
    const trace: Trace = { ...subject, status: 'failed', startMs: this.budget.elapsedMs, durationMs: 0 };
    this.traces.push(trace);
    return (status) => Object.assign(trace, { status, durationMs: this.budget.elapsedMs - trace.startMs });
  }

  addStep(outcomes: Outcome[]): void {
    for (const { toolName } of outcomes) if (this.toolsToRepair.delete(toolName)) this.repairs++;
    for (const outcome of outcomes) {
      this.outcomes.push(outcome);
      if (isFailure(outcome) || outcome.reason === 'validation') this.toolsToRepair.add(outcome.toolName);
    }
  }

  report(source: Problem['source'], thrown: unknown): void {
    const problem = { source, message: clip(describeThrown(thrown), MAX_PROBLEM_CHARS) };
    this.problems.push(problem);
    // There is nobody left to tell if this fails too.
    new Promise((resolve) => resolve(this.onProblem?.({ ...problem }))).catch(() => undefined);
  }
}
