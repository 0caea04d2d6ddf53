import {
  type Draft,
  type FileChange,
  type InlineTool,
  InlineToolError,
  InlineToolExecutor,
  type SkillContext,
  validateTool,
} from '../index.js';
import { findGrants, type Grants } from './grants.js';
import { clip, type Report, reportRefusal, reportResult } from './report.js';
import { describeRunCode, readRunCode, RUN_CODE, RUN_CODE_SCHEMA } from './run-code.js';
import { describeInput, type JsonSchema, type ReadArguments } from './tool-input.js';
import { assignToolNames } from './tool-names.js';

/** Tools, with where they run. */
export interface Toolset {
  executor: InlineToolExecutor;
  /** Its `readPaths` must cover the `root` of each skill whose tools are here. */
  context: SkillContext | Draft;
  tools: InlineTool[];
  /** Adds `run_code`, which takes `{ code, language }` and may do whatever the context grants. */
  runCode?: boolean;
}

/** @internal One tool as a model sees it, whichever protocol lies between. */
export interface Offer {
  name: string;
  description: string;
  inputSchema: JsonSchema;
  grants: Grants;
  /** `kept` is every change that reached the context, however many the report has room for. */
  call(given: unknown, signal: AbortSignal | undefined): Promise<{ report: Report; kept: FileChange[] }>;
}

const MAX_DESCRIPTION_BYTES = 4096;

/** @internal */
export function offerTools(set: Toolset, owner: string): Offer[] {
  checkToolset(set, owner);
  const { executor, context, tools, runCode } = set;
  const run = async (
    tool: InlineTool,
    { call, error }: ReadArguments,
    signal?: AbortSignal,
  ): ReturnType<Offer['call']> => {
    if (error) return { report: reportRefusal(error), kept: [] };
    const result = await executor.execute(tool, context, { ...call, signal });
    return { report: reportResult(result), kept: result.committed ? result.changes : [] };
  };

  const names = assignToolNames(
    tools.map(({ name }) => name),
    runCode ? [RUN_CODE] : [],
  );
  const offers = tools.map((given, index): Offer => {
    // A copy, so that what was announced stays true.
    const tool = { ...given, capabilities: { ...given.capabilities } };
    const input = describeInput(tool);
    const fallback = tool.script ? `Runs the script ${tool.script}.` : `Runs ${tool.name ?? 'a tool'}.`;
    return {
      name: names[index] ?? '',
      description: clip(tool.description?.trim() || fallback, MAX_DESCRIPTION_BYTES),
      inputSchema: input.jsonSchema,
      grants: findGrants(executor, context, tool),
      call: (args, signal) => run(tool, input.read(args), signal),
    };
  });
  if (!runCode) return offers;

  const grants = findGrants(executor, context);
  const call: Offer['call'] = (args, signal) => {
    const { tool = {}, error } = readRunCode(args);
    return run(tool, error ? { error } : { call: {} }, signal);
  };
  return [
    ...offers,
    { name: RUN_CODE, description: describeRunCode(grants), inputSchema: RUN_CODE_SCHEMA, grants, call },
  ];
}

/** One bad schema would make a provider refuse every request, so it is refused here, by name. */
function checkToolset(set: unknown, owner: string): void {
  const { executor, context, tools } = (set ?? {}) as Partial<Record<keyof Toolset, unknown>>;
  const problems = [
    !(executor instanceof InlineToolExecutor) && 'executor: expected an InlineToolExecutor',
    typeof (context as Partial<Draft> | null | undefined)?.read !== 'function' &&
      'context: expected what "await SkillContext.open()" gives, or a draft of it',
    !Array.isArray(tools) && "tools: expected an array, such as a skill's tools",
  ].filter(Boolean);
  if (problems.length > 0)
    throw new InlineToolError('invalid-option', `Invalid options for ${owner}. ${problems.join('; ')}`);
  for (const [index, tool] of (tools as (InlineTool | null)[]).entries()) {
    const flaws = validateTool(tool);
    const name = typeof tool?.name === 'string' ? ` (${JSON.stringify(tool.name.slice(0, 64))})` : '';
    if (flaws.length > 0)
      throw new InlineToolError('invalid-tool', `Invalid tool at tools[${index}]${name}. ${flaws.join('; ')}`);
  }
}
