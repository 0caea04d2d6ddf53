import { availableParallelism } from 'node:os';
import { z } from 'zod';
import { callable, parseOptions } from '../base/parse-options.js';
import { InlineToolError } from '../index.js';
import type { HostAdapter } from './adapters/host-adapter.js';
import type { RunStore } from './run-store.js';
import { MAX_ATTEMPTS, MAX_REPEATS, type Suite } from './suite.js';
import type { Progress } from './tally.js';

/** Options of `runSuite`. */
export interface RunOptions {
  /** Replaces the suite's. */
  repeats?: number;
  /** Attempts at once in this process. Default: the number of cores, from 2 to 4. */
  concurrency?: number;
  /** Without it, nothing is saved. If saving fails, the error that is thrown carries the `run`. */
  store?: RunStore;
  /** Sends the attempts to `inline-tool worker` processes, which use their own adapters. */
  redisUrl?: string;
  /** How long to wait for a worker, or for a server that went away. Default: 15 s. */
  waitMs?: number;
  /** What it throws is ignored. */
  onProgress?: (progress: Progress) => void;
  /** Ends the run early. The record keeps what was done, and the rest is `unknown`. */
  signal?: AbortSignal;
  /** @internal For `--timeout`: replaces each case's in this process, and joins the model's pin. */
  timeoutMs?: number;
}

/** @internal */
export type RunSettings = ReturnType<typeof parseRunOptions>;

/** @internal */
export const DEFAULT_CONCURRENCY = Math.max(2, Math.min(availableParallelism(), 4));

/** @internal */
export function parseRunOptions(suite: Suite, adapter: HostAdapter, options: unknown) {
  if (!suiteShape.safeParse(suite).success)
    throw refuse('runSuite needs a suite with cases, from "await loadSuite()".');
  if (!hasMethod(adapter, 'run') || !hasMethod(adapter, 'describe')) {
    throw refuse('runSuite needs an adapter with describe() and run(), such as inlineAdapter(executor).');
  }
  const { repeats = suite.repeats, ...settings } = parseOptions(optionsSchema, options, 'runSuite');
  if (repeats * suite.cases.length > MAX_ATTEMPTS) {
    const limit = `the limit of ${MAX_ATTEMPTS.toLocaleString('en')} attempts`;
    throw refuse(`${suite.cases.length} cases, ${repeats} times each, are over ${limit}. Lower repeats.`);
  }
  return { ...settings, repeats };
}

const repeats = z.int().min(1).max(MAX_REPEATS);

const suiteShape = z.object({
  skill: z.object({ root: z.string() }),
  repeats,
  cases: z.array(z.object({ id: z.string(), timeoutMs: z.number().positive() })).min(1),
});

const optionsSchema = z.strictObject({
  repeats: repeats.optional(),
  concurrency: z.union([z.int().positive(), z.literal(Infinity)]).default(DEFAULT_CONCURRENCY),
  store: z.custom<RunStore>((store) => hasMethod(store, 'save'), 'must come from "await RunStore.open()"').optional(),
  redisUrl: z.string().optional(),
  waitMs: z.number().positive().max(86_400_000).default(15_000),
  onProgress: callable<RunOptions['onProgress']>().optional(),
  timeoutMs: z.number().positive().optional(),
  signal: z.instanceof(AbortSignal).optional(),
});

function hasMethod(object: unknown, name: string): boolean {
  return typeof (object as Record<string, unknown> | null | undefined)?.[name] === 'function';
}

function refuse(message: string): InlineToolError {
  return new InlineToolError('invalid-option', message);
}
