import { randomBytes } from 'node:crypto';
import type { Host } from './adapters/host-adapter.js';
import type { Assertion } from './assertions/assertion.js';
import type { Change } from './files/snapshot.js';
import { findWilsonInterval, type Interval } from './interval.js';
import { combineVerdicts, countVerdicts, type Verdict } from './verdict.js';

/** The record of one run of a suite, as plain JSON. */
export interface Run {
  /** Of the record's format. */
  version: number;
  id: string;
  suite: string;
  skill: string;
  startedAt: string;
  durationMs: number;
  repeats: number;
  /** False where each case ran once, which is an observation. */
  measurement: boolean;
  host: Pick<Host, 'name' | 'mode' | 'model'>;
  pins: Pins;
  verdict: Verdict;
  cases: CaseResult[];
}

/** SHA-256 digests of what a run depended on. None holds a path, a time or a declared version. */
export interface Pins {
  skill: string;
  /** The adapter, its model and its settings. */
  model: string;
  systemPrompt: string;
  /** The cases with their fixtures. The number of repeats is not part of it. */
  suite: string;
}

export interface CaseResult {
  id: string;
  /** The SHA-256 digest of the case with its fixture. A record of version 1 has none. */
  pin?: string;
  verdict: Verdict;
  /** Passes over passes and failures; 0 where there is neither. */
  passRate: number;
  /** The rate's 95% Wilson interval. */
  interval: Interval;
  counts: Record<Verdict, number>;
  attempts: Attempt[];
}

export interface Attempt {
  /** From 1. */
  number: number;
  verdict: Verdict;
  durationMs: number;
  /** Why there was nothing to check. */
  reason?: string;
  checks: Check[];
  /** Long texts and lists are cut. The assertions saw them whole. */
  evidence?: {
    /** Whether the host saw every write. */
    enforced: boolean;
    exitCode?: number | null;
    error?: string;
    /** As JSON text. */
    value?: string;
    stdout?: string;
    stderr?: string;
    trace?: string[];
    changes: Pick<Change, 'path' | 'kind' | 'type'>[];
    changeCount: number;
  };
}

/** One assertion, held against one attempt. */
export interface Check {
  type: Assertion['type'];
  claim: string;
  verdict: Verdict;
  /** Why it did not pass. */
  reason?: string;
}

export const RUN_VERSION = 2;

/** @internal */
export function toUnknown(number: number, reason: string): Attempt {
  return { number, verdict: 'unknown', durationMs: 0, reason, checks: [] };
}

/** @internal */
export function summarizeCase(id: string, pin: string | undefined, attempts: Attempt[]): CaseResult {
  const counts = countVerdicts(attempts);
  const judged = counts.pass + counts.fail;
  const passRate = judged === 0 ? 0 : counts.pass / judged;
  const interval = findWilsonInterval(counts.pass, judged);
  return { id, pin, verdict: combineVerdicts(attempts), passRate, interval, counts, attempts };
}

/** @internal Ids sort by time. */
export function createRunId(startedAt: string): string {
  return `${startedAt.replace(/[-:.Z]/g, '').replace('T', '-')}-${randomBytes(4).toString('hex')}`;
}
