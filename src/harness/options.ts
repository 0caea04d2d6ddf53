import type { LanguageModel, ModelMessage, Tool, ToolSet } from 'ai';
import { z } from 'zod';
import { callable, parseOptions } from '../base/parse-options.js';
import { type Draft, type FileChange, type InlineTool, InlineToolExecutor, SkillContext } from '../index.js';
import type { Skill } from '../skills/index.js';
import { ArtifactStore, conversationIdSchema } from './artifacts/artifact-store.js';
import type { BudgetLimits } from './budget.js';
import type { TurnHooks } from './hooks.js';
import type { Sdk } from './sdk.js';

/** Options of {@link runTurn}. */
export interface TurnOptions {
  /** From any AI SDK provider. */
  model: LanguageModel;
  executor: InlineToolExecutor;
  /** A draft keeps the whole turn off the directory, and can go on to `testAndCommit`. */
  context: SkillContext | Draft;
  tools: TurnTool[];
  /** AI SDK tools. They run in the host, unconfined and alone, with an abort signal. */
  hostTools?: Record<string, ToolSet[string] & { idempotent?: boolean }>;
  /** The model reads only the artifacts that were saved under the same id. */
  conversationId?: string;
  message: string;
  /** The previous turn's `messages`. */
  history?: ModelMessage[];
  system?: string;
  memory?: string;
  /** Its instructions join the prompt. Pass its tools in `tools`. */
  skill?: Skill;
  budget?: Partial<BudgetLimits>;
  /** Whether read-only calls may run together. Default: true. */
  parallel?: boolean;
  /** False takes the network from every sandboxed tool for this turn. True grants nothing that the context does not. */
  network?: boolean;
  blockedTools?: string[];
  /** Lists the citations under the answer. Default: false. */
  showCitations?: boolean;
  /** Asked after a call that changed files, before they reach the directory. Only `true` lets them land. */
  confirmWrite?: (request: WriteRequest) => boolean | Promise<boolean>;
  /** Default: a temporary store, removed when the turn ends. */
  artifacts?: ArtifactStore;
  hooks?: TurnHooks;
  signal?: AbortSignal;
}

export interface TurnTool extends InlineTool {
  /** False lets the same call run again after it has succeeded. Default: true. */
  idempotent?: boolean;
  /** Names what a call uses. Read-only calls that share a name take turns. */
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- The input is whatever the model sends.
  resources?: (input: any) => string[];
}

/** @internal */
export type HostTool = Tool<unknown, unknown> & { idempotent?: boolean };

export interface WriteRequest {
  toolName: string;
  changes: FileChange[];
  diff: string;
  /** Aborts when the turn no longer waits for the answer. */
  signal: AbortSignal;
}

/** @internal */
export type TurnSettings = ReturnType<typeof parseTurnOptions>;

/** @internal */
export function parseTurnOptions(options: unknown, sdk: Sdk) {
  const message = z.custom<ModelMessage>(
    (value) => sdk.modelMessageSchema.safeParse(value).success,
    'must be a ModelMessage; pass UI messages through convertToModelMessages',
  );
  const schema = optionsSchema
    .extend({ history: z.array(message).default([]) })
    .refine(({ confirmWrite, context }) => !confirmWrite || context instanceof SkillContext, {
      path: ['confirmWrite'],
      error: 'needs a SkillContext, not a draft; show draft.diff() after the turn instead',
    });
  return parseOptions(schema, options, 'runTurn');
}

const optionalCallable = <T>(): z.ZodOptional<z.ZodType<NonNullable<T>>> => callable<NonNullable<T>>().optional();
const has = (value: unknown, key: string): boolean => typeof value === 'object' && value !== null && key in value;
const count = z.int().nonnegative();

const hostTool = z
  .custom<HostTool>((tool?: unknown) => {
    const { execute, type } = (tool ?? {}) as Partial<HostTool>;
    return typeof execute === 'function' || type === 'provider';
  }, 'must be an AI SDK tool with an execute function')
  .refine(
    ({ inputSchema }) =>
      typeof inputSchema !== 'object' || has(inputSchema, '~standard') || has(inputSchema, 'validate'),
    'its inputSchema must be a zod schema, or a JSON Schema wrapped in jsonSchema() from "ai"',
  );

const optionsSchema = z.strictObject({
  model: z.custom<LanguageModel>(
    (model) => (typeof model === 'string' ? model !== '' : has(model, 'doGenerate')),
    'must be an AI SDK model, such as anthropic("claude-sonnet-4-5")',
  ),
  executor: z.instanceof(InlineToolExecutor, { error: 'must be an InlineToolExecutor' }),
  context: z.custom<SkillContext | Draft>(
    (value) => value instanceof SkillContext || (value as Draft | undefined)?.context instanceof SkillContext,
    'must come from "await SkillContext.open()", or be a draft of one',
  ),
  // The rest of a tool may be a stranger's work, so what is wrong with it is reported and not thrown.
  tools: z
    .array(
      z.looseObject({ idempotent: z.boolean().default(true), resources: optionalCallable<TurnTool['resources']>() }),
    )
    .default([])
    .transform((tools) => tools as TurnTool[]),
  hostTools: z.record(z.string(), hostTool).default({}),
  conversationId: conversationIdSchema.optional(),
  message: z.string().regex(/\S/, 'must not be blank'),
  system: z.string().optional(),
  memory: z.string().optional(),
  skill: z.object({ name: z.string(), instructions: z.string() }).optional(),
  budget: z
    .strictObject({
      timeoutMs: z
        .number()
        .nonnegative()
        .max(2 ** 31 - 1)
        .default(60_000),
      maxSteps: count.default(6),
      maxToolCalls: count.default(6),
      maxReflections: count.default(4),
    })
    .prefault({}),
  parallel: z.boolean().default(true),
  network: z.boolean().default(true),
  blockedTools: z.array(z.string()).default([]),
  showCitations: z.boolean().default(false),
  confirmWrite: optionalCallable<(request: WriteRequest) => unknown>(),
  artifacts: z
    .custom<ArtifactStore>((value) => value instanceof ArtifactStore, 'must come from "await ArtifactStore.open()"')
    .optional(),
  hooks: z
    .strictObject({
      beforeTool: optionalCallable<TurnHooks['beforeTool']>(),
      remember: optionalCallable<TurnHooks['remember']>(),
      record: optionalCallable<TurnHooks['record']>(),
      judge: optionalCallable<TurnHooks['judge']>(),
      onProblem: optionalCallable<TurnHooks['onProblem']>(),
    })
    .default({}),
  signal: z.instanceof(AbortSignal).optional(),
});
