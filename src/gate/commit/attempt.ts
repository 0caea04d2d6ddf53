import type { Draft } from '../../index.js';
import type { Verdict } from '../verdict/verdict.js';

/** One run of the related tests against the draft. */
export interface Attempt {
  /** From 1. */
  attempt: number;
  startedAt: string;
  durationMs: number;
  /** Of the draft's changes as they were tested. */
  codeSha256: string;
  testFiles: string[];
  verdict: Verdict;
  /** The first 50. */
  failures: Failure[];
  /** What `repair` did after this run. */
  fix?: { description: string; files: string[] };
}

export interface Failure {
  test: string;
  file: string;
  /** The error's class, where the runner names one. */
  type: string;
  message: string;
  output: string;
}

/** What `repair` is told. */
export interface Feedback {
  draft: Draft;
  /** The attempt that just failed, from 1. */
  attempt: number;
  maxAttempts: number;
  /** The changed source files. */
  files: string[];
  failures: Failure[];
  /** This call's attempts so far, the failed one last. */
  attempts: Attempt[];
  /** What earlier calls on these files met, newest first. */
  lessons: Lesson[];
  /** The errors that came up more than once, in this call and those, most frequent first. */
  patterns: { pattern: string; frequency: number; fix?: string }[];
}

export interface Lesson {
  at: string;
  test: string;
  message: string;
  /** What was tried, and whether the test passed afterwards. */
  fix?: string;
  worked: boolean;
}
