import { z } from 'zod';
import { callable } from '../base/parse-options.js';
import type { Feedback } from './commit/attempt.js';
import type { Language } from './project/conventions.js';

/** Options of {@link runTests}. A relative path starts at the sandbox directory. */
export interface TestOptions {
  /** Test files, or folders of them. Default: all that are found. */
  files?: string[];
  /** Folders of installed dependencies, for `python`, `javascript` (or `typescript`, `node`), `go` or `rust`. */
  layers?: { path: string; language: string }[];
  /** For all runners together, compiling included. Default: 5 minutes. */
  timeoutMs?: number;
  /** Where to save the promotion record, besides returning it. */
  recordDir?: string;
  /** Ends the run, whose verdict is then `unable_to_evaluate`. */
  signal?: AbortSignal;
}

/** Options of {@link testAndCommit}. A relative path starts at the sandbox directory. */
export interface TestAndCommitOptions {
  /** Edits the draft after a failed attempt, and may say what it did. */
  // eslint-disable-next-line @typescript-eslint/no-invalid-void-type -- A repair need not return anything.
  repair?: (feedback: Feedback) => Promise<string | void>;
  /** How often the tests run at most, with a repair between two runs. Default: 3. */
  maxAttempts?: number;
  /** For a bug fix: a related test has to pass even if it failed before the edit. Default: false. */
  relatedMustPass?: boolean;
  /** Globs of what counts as source, read as in `.gitignore`. Default: every file of the four languages. */
  patterns?: string[];
  /** Default: `.aiwg/ralph/debug-memory` in the real directory. */
  memoryDir?: string;
  /** As for {@link runTests}. */
  layers?: { path: string; language: string }[];
  /** For each run: of the related tests, of the whole suite, and of either without the draft. */
  timeoutMs?: number;
  /** Ends the attempt that is running, as `unable_to_evaluate`. */
  signal?: AbortSignal;
}

const LANGUAGES = {
  python: 'python',
  javascript: 'node',
  typescript: 'node',
  node: 'node',
  go: 'go',
  rust: 'rust',
} as const satisfies Record<string, Language>;

const path = z
  .string()
  .min(1, 'must not be empty')
  .refine((text) => !text.includes('\0'), 'must not hold a NUL character');
const language = z.enum(Object.keys(LANGUAGES) as (keyof typeof LANGUAGES)[]).transform((name) => LANGUAGES[name]);
const common = {
  signal: z.instanceof(AbortSignal).optional(),
  layers: z.array(z.object({ path, language })).default([]),
  timeoutMs: z
    .number()
    .positive()
    .max(2 ** 31 - 1)
    .default(300_000),
};

/** @internal */
export const testSchema = z.strictObject({ ...common, files: z.array(path).optional(), recordDir: path.optional() });

/** @internal */
export const commitSchema = z.strictObject({
  ...common,
  repair: callable<NonNullable<TestAndCommitOptions['repair']>>().optional(),
  maxAttempts: z.int().min(1).max(100).default(3),
  relatedMustPass: z.boolean().default(false),
  patterns: z.array(path.max(4096)).min(1, 'must hold a glob, or no change would ever be tested').optional(),
  memoryDir: path.default('.aiwg/ralph/debug-memory'),
});
