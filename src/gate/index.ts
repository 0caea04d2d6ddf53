export type { Attempt, Feedback } from './commit/attempt.js';
export { type CommitOutcome, testAndCommit } from './commit/test-and-commit.js';
export type { TestAndCommitOptions, TestOptions } from './options.js';
export { runTests } from './run-tests.js';
export { type PromotionRecord, verifyRecord } from './verdict/record.js';
export type { Verdict } from './verdict/verdict.js';
