import { z } from 'zod';
import { isRecord } from '../base/is-record.js';
import { callable, envSchema, parseOptions, readPathsSchema } from '../base/parse-options.js';
import {
  type CallOptions,
  type Draft,
  type InlineTool,
  InlineToolError,
  InlineToolExecutor,
  type Schema,
  type Session,
  type SkillContext,
  type ToolResult,
  validateTool,
} from '../index.js';
import type { Skill } from '../skills/index.js';
import { limitsSchema } from '../tool/limit-options.js';

/** What a model is offered, and where that runs. */
export interface Toolset {
  executor: InlineToolExecutor;
  /** In a session, variables last and displays reach the model. */
  context: SkillContext | Draft | Session;
  /** The `root` of each must lie in the sandbox or in `readPaths`. */
  tools?: InlineTool[];
  /** Adds their tools and `read_skill`. A call for a skill may read its folder. */
  skills?: Skill[];
  /** Adds `run_code`, which may do whatever the context grants. `notes` end its description. */
  runCode?: boolean | { notes?: string };
  /** What `run_code` and `tools` can call as `host.NAME(input)`. An AI SDK tool fits as it is. */
  functions?: Record<string, ToolsetFunction>;
  /** For every call. */
  call?: Pick<CallOptions, 'limits' | 'env' | 'readPaths' | 'commit' | 'onOutput'>;
  /** Gets each whole result, and is awaited. The model's report is made from the result afterwards. */
  onResult?: (result: ToolResult, tool: InlineTool) => unknown;
}

/* eslint-disable @typescript-eslint/no-explicit-any -- These take the types of any version of the AI SDK. */
export interface ToolsetFunction {
  description?: string | ((options: any) => string);
  /** Checked before `execute` runs. */
  inputSchema?: Schema;
  /** Only for the stub. */
  outputSchema?: Schema;
  /** Required. The AI SDK's own type has it optional. */
  execute?(
    input: any,
    options: {
      /** Aborts when the code's call ends. */
      abortSignal: AbortSignal;
      /** Stops that call's clock until `wait` settles. */
      withoutClock: <T>(wait: Promise<T>) => Promise<T>;
      toolCallId: string;
      messages: any[];
      context: any;
    },
  ): unknown;
}
/* eslint-enable @typescript-eslint/no-explicit-any */

/** @internal */
export type ToolsetSettings = ReturnType<typeof parseToolset>;

/** @internal */
export function parseToolset(set: unknown, owner: string) {
  const parsed = parseOptions(toolsetSchema, set ?? {}, owner);
  const { executor, context, tools = [], skills = [], runCode, functions, call } = parsed;
  const refuse = (problem: string): Error =>
    new InlineToolError('invalid-option', `Invalid options for ${owner}. ${problem}`);
  const terms = executor.readTerms(context, call);
  if (!terms) throw refuse(`options.context: ${NO_CONTEXT}`);
  if (!runCode && tools.length === 0 && Object.keys(functions).length > 0)
    throw refuse('Nothing could call the functions; add runCode: true.');
  if (!runCode && !parsed.tools && !parsed.skills) throw refuse('Nothing is offered; give tools, skills or runCode.');
  checkTools(tools, 'tools');
  for (const [index, skill] of skills.entries()) checkTools(skill.tools, `skills[${index}].tools`);
  return { ...parsed, tools, skills, terms, refuse };
}

const NO_CONTEXT = 'expected what "await SkillContext.open()" gives, a draft of it, or a session of this executor';

const skillShape = z.object({
  name: z.string(),
  description: z.string(),
  instructions: z.string(),
  root: z.string(),
  tools: z.array(z.unknown()),
});

const toolsetSchema = z.object({
  executor: z.instanceof(InlineToolExecutor, { error: 'expected an InlineToolExecutor' }),
  context: z.custom<Toolset['context']>(isRecord, NO_CONTEXT),
  tools: z.array(z.custom<InlineTool>(), { error: "expected an array, such as a skill's tools" }).optional(),
  skills: z
    .array(z.custom<Skill>((skill) => skillShape.safeParse(skill).success, 'expected what loadSkill gives'))
    .optional(),
  runCode: z.preprocess(
    (given) => (isRecord(given) ? given : given ? {} : undefined),
    z.strictObject({ notes: z.string().optional() }).optional(),
  ),
  functions: z.custom<Record<string, unknown>>(isRecord, 'expected an object of tools by name').default({}),
  call: z
    .strictObject({
      limits: limitsSchema.optional(),
      env: envSchema.optional(),
      readPaths: readPathsSchema,
      commit: z.enum(['on-success', 'always', 'never']).optional(),
      onOutput: callable<NonNullable<CallOptions['onOutput']>>().optional(),
    })
    .prefault({}),
  onResult: callable<NonNullable<Toolset['onResult']>>().optional(),
});

/** One bad schema would make a provider refuse every request, so it is refused here, by name. */
function checkTools(tools: (InlineTool | null | undefined)[], place: string): void {
  for (const [index, tool] of tools.entries()) {
    const flaws = validateTool(tool);
    const name = typeof tool?.name === 'string' ? ` (${JSON.stringify(tool.name.slice(0, 64))})` : '';
    if (flaws.length > 0)
      throw new InlineToolError('invalid-tool', `Invalid tool at ${place}[${index}]${name}. ${flaws.join('; ')}`);
  }
}
