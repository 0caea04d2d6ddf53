import type { Verdict } from '../verdict.js';

export interface Finding {
  verdict: Verdict;
  /** Why it did not pass. */
  reason?: string;
}

export const PASS: Finding = { verdict: 'pass' };

export function fail(reason: string): Finding {
  return { verdict: 'fail', reason };
}

export function unknown(reason: string): Finding {
  return { verdict: 'unknown', reason };
}

export function unseen(what: string): Finding {
  return unknown(`This adapter cannot see ${what}.`);
}
