import { availableParallelism } from 'node:os';
import { z } from 'zod';
import type { Limits } from '../base/limits.js';
import { callable, envSchema, parseOptions, readPathsSchema, systemText } from '../base/parse-options.js';
import { type Guarantee, GUARANTEES } from '../sandbox/backend.js';
import { ISOLATION_NAMES } from '../sandbox/isolation.js';
import { type Interpreters, interpretersSchema } from '../tool/interpreter-options.js';
import { combineLimits, DEFAULT_LIMITS, limitsSchema, MAX_TIMER_MS } from '../tool/limit-options.js';

/** Options of {@link InlineToolExecutor}. */
export interface ExecutorOptions {
  limits?: Partial<Limits>;
  /** Default: `"auto"`, the first kernel backend that works here. It never falls back on `"none"`. */
  isolation?: 'auto' | 'namespaces' | 'bubblewrap' | 'landlock' | 'sandbox-runtime' | 'none';
  /** Without these a call is `unavailable`, and not run. Default: files and network; nothing for `"none"`. */
  require?: Guarantee[];
  interpreters?: Interpreters;
  /** Modules that are imported ahead of the calls. Only name those that you trust: a parent imports them unconfined. */
  preload?: { python?: string[] };
  /** The most idle cells in all; with 0, no process waits between calls. Default: 4. */
  spares?: number;
  /** Later calls queue, and their clock starts when they run. Default: the number of cores, at least 8. */
  concurrency?: number;
}

/** Options of one call. */
export interface CallOptions {
  /** JSON. The tool sees it as `input_data`, and in the file `$TOOL_INPUT`. */
  input?: unknown;
  args?: string[];
  stdin?: string | Uint8Array;
  /** On top of the context's. */
  env?: Record<string, string>;
  /** On top of the context's. */
  readPaths?: string[];
  /** Replace the executor's, up or down. */
  limits?: Partial<Limits>;
  /** Default: `"on-success"`. */
  commit?: 'on-success' | 'always' | 'never';
  signal?: AbortSignal;
  /** Gets all output as it comes, past `maxOutputBytes` too. What it throws is ignored. */
  onOutput?: (text: string, stream: 'stdout' | 'stderr') => void;
  /** Whether to collect `displays`. Default: only in a session. */
  display?: boolean;
  /** @internal Called when the signal can no longer stop the commit. */
  onCommit?: () => void;
  /**
   * What the tool can call as `host.name(…)`. They take and give JSON and `Uint8Array`s. `this.signal` aborts when the
   * call ends, and `this.withoutClock(promise)` stops the call's clock until the promise settles.
   */
  functions?: Record<
    string,
    // eslint-disable-next-line @typescript-eslint/no-explicit-any -- The arguments are whatever the tool sends.
    (this: { signal: AbortSignal; withoutClock<T>(wait: Promise<T>): Promise<T> }, ...args: any[]) => unknown
  >;
}

/** Options of {@link InlineToolExecutor.openSession}. */
export interface SessionOptions {
  /** After this long with no call, the session's processes and variables go. Default: 30 minutes. */
  idleMs?: number;
  /** Replace the executor's. Those on memory, processes and writes bind the whole session, and no call can raise them. */
  limits?: Partial<Limits>;
}

/** @internal */
export type SessionSettings = ReturnType<typeof parseSessionOptions>;
/** @internal */
export type ExecutorSettings = ReturnType<typeof parseExecutorOptions>;
/** @internal A call that is traced has its `id` from the start. */
export type CallSettings = ReturnType<typeof parseCallOptions> & { id?: string };

/** @internal */
export function parseExecutorOptions(options: unknown) {
  const parsed = parseOptions(executorSchema, options, 'InlineToolExecutor');
  const require: Guarantee[] = parsed.require ?? (parsed.isolation === 'none' ? [] : ['files', 'network']);
  return { ...parsed, require, limits: combineLimits(DEFAULT_LIMITS, parsed.limits) };
}

/** @internal */
export function parseCallOptions(options: unknown) {
  return parseOptions(callSchema, options, 'execute');
}

/** @internal */
export function parseSessionOptions(options: unknown, hostLimits: Limits) {
  const { idleMs, limits } = parseOptions(sessionSchema, options, 'openSession');
  return { idleMs, limits: combineLimits(hostLimits, limits) };
}

const sessionSchema = z.strictObject({
  idleMs: z.union([z.number().positive().max(MAX_TIMER_MS), z.literal(Infinity)]).default(30 * 60_000),
  limits: limitsSchema.optional(),
});

const executorSchema = z.strictObject({
  limits: limitsSchema.optional(),
  isolation: z.enum(ISOLATION_NAMES).default('auto'),
  require: z.array(z.enum(GUARANTEES)).optional(),
  interpreters: interpretersSchema.default({}),
  preload: z
    .strictObject({ python: z.array(z.string().regex(/^[\p{ID_Continue}.]+$/u, 'must name a module')).optional() })
    .default({}),
  spares: z.int().nonnegative().default(4),
  concurrency: z.union([z.int().positive(), z.literal(Infinity)]).default(() => Math.max(8, availableParallelism())),
});

const callSchema = z.strictObject({
  input: z.unknown().optional(),
  args: z.array(systemText).default([]),
  stdin: z.union([z.string(), z.instanceof(Uint8Array)]).default(''),
  env: envSchema.default({}),
  readPaths: readPathsSchema,
  limits: limitsSchema.optional(),
  commit: z.enum(['on-success', 'always', 'never']).default('on-success'),
  signal: z.instanceof(AbortSignal).optional(),
  onOutput: callable<(text: string, stream: 'stdout' | 'stderr') => unknown>().optional(),
  display: z.boolean().optional(),
  onCommit: callable<() => void>().optional(),
  functions: z.record(z.string(), callable<NonNullable<CallOptions['functions']>[string]>()).default({}),
});
