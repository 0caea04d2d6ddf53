import type { Skill } from '../skills/index.js';
import type { Assertion } from './assertions/assertion.js';

/** A skill, and the cases that measure it. */
export interface Suite {
  /** Default: the skill's. */
  name: string;
  skill: Skill;
  repeats: number;
  cases: Case[];
}

export interface Case {
  id: string;
  /** For the inline adapter: one of the skill's tools, and what it is called with. */
  tool?: string;
  input?: unknown;
  args?: string[];
  stdin?: string;
  /** For an agent. */
  prompt?: string;
  /** The absolute path of a folder, which is copied into each workspace. */
  fixture?: string;
  /** An adapter that has not answered by then makes the attempt `unknown`. */
  timeoutMs: number;
  expect: Assertion[];
}

export const MAX_REPEATS = 10_000;
export const MAX_ATTEMPTS = 100_000;
export const MAX_TIMEOUT_MS = 86_400_000;
