import { type CallOptions, type Draft, type InlineTool, SkillContext, type ToolResult } from '../../index.js';
import { findGrants } from '../../toolset/grants.js';
import { clip } from '../../toolset/report.js';
import { describeInput } from '../../toolset/tool-input.js';
import type { TurnTool } from '../options.js';
import { copyAsJson, deny, denyLate, type Verdict } from '../outcome.js';
import type { TurnParts } from '../turn-parts.js';
import { awaitStop } from './await-stop.js';
import type { Callable } from './callable.js';
import { runConfirmed } from './confirm-write.js';
import { judgeResult } from './judge-result.js';

const MAX_DESCRIPTION_BYTES = 4096;
const UNSTAGED =
  'With no sandbox, nothing keeps a tool from writing in a read-only context, and confirmWrite is not asked. Use isolation "auto", or open the context with writable: true.';

export function adoptSandboxTool(turn: TurnParts, tool: TurnTool): Callable {
  const { sdk, settings } = turn;
  const { executor, context, confirmWrite } = settings;
  const input = describeInput(tool);
  // A tool's word counts only where the kernel holds it to that.
  const isReadOnly = !findGrants(executor, context, tool).writes;
  return {
    declaration: {
      description: tool.description && clip(tool.description, MAX_DESCRIPTION_BYTES),
      inputSchema: sdk.jsonSchema(input.jsonSchema),
      strict: false,
    },
    isReadOnly,
    isIdempotent: tool.idempotent !== false,
    hidesChanges: !executor.required.includes('files'),
    needsNetwork: tool.capabilities?.network === true,
    listResources: (given) => checkNames(tool.resources ? tool.resources(input.read(given).call?.input ?? given) : []),
    run: async ({ toolName, input: given }) => {
      const { call, error } = input.read(structuredClone(given));
      if (error) return deny('validation', error.message, error.hint);
      const runIn = async (target: SkillContext | Draft, version: InlineTool = tool): Promise<Verdict> => {
        const verdict = judgeResult(await execute(turn, version, target, call), turn);
        // A schema's transform can turn the tool's JSON into anything.
        return tool.outputSchema === undefined ? verdict : copyAsJson(verdict);
      };
      if (isReadOnly || !confirmWrite || !(context instanceof SkillContext)) return runIn(context);
      if (context.writable && tool.capabilities?.writes !== false)
        return runConfirmed(turn, { context, confirmWrite, toolName }, runIn);
      const diagnosis = await turn.budget.deadline.race(() => executor.diagnose());
      if (!diagnosis) return denyLate(turn.budget.deadline);
      if (!diagnosis.value.unenforced.includes('files')) return runIn(context);
      if (!context.writable) {
        turn.state.report('confirmWrite', UNSTAGED);
        return runIn(context);
      }
      // A call that is taken for read-only gets no stage, so its writes would land unseen.
      const writer = { ...tool, capabilities: { ...tool.capabilities, writes: true } };
      return runConfirmed(turn, { context, confirmWrite, toolName }, (draft) => runIn(draft, writer));
    },
  };
}

function execute(
  { settings, budget }: TurnParts,
  tool: InlineTool,
  target: SkillContext | Draft,
  call: CallOptions,
): Promise<ToolResult | undefined> {
  const { deadline } = budget;
  const narrowed = {
    ...tool,
    capabilities: { ...tool.capabilities, ...(!settings.network && { network: false }) },
    // As the tool's own limit it can only lower the executor's. As the call's it would replace it.
    limits: { ...tool.limits, timeoutMs: Math.min(tool.limits?.timeoutMs ?? Infinity, budget.toolMs) },
  };
  // The executor's clock leaves out the queue and the interpreter's start. The signal covers those.
  const options = { ...call, signal: deadline.signal };
  return awaitStop(deadline, (onCommit) =>
    // A commit to the call's own draft is not worth waiting for: after the cutoff, that draft is discarded.
    settings.executor.execute(narrowed, target, target === settings.context ? { ...options, onCommit } : options),
  );
}

function checkNames(names: unknown): string[] {
  if (!Array.isArray(names)) throw new Error("A tool's resources function must return an array of names.");
  return names.map(String);
}
