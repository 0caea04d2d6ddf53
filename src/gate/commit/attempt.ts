import type { Draft } from '../../index.js';
import type { Verdict } from '../verdict/verdict.js';

/** One round of tests against the draft: the related ones and, if they pass, the whole suite. */
export interface Attempt {
  /** From 1. */
  attempt: number;
  startedAt: string;
  durationMs: number;
  /** Of the draft's changes as they were tested. */
  codeSha256: string;
  /** The related tests, which ran first. */
  testFiles: string[];
  ranWholeSuite: boolean;
  /** Of the last run. Its counts include the tests that failed before the edit, which do not change its status. */
  verdict: Verdict;
  /** The first 50 that count against the draft. */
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
