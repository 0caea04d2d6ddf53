import type { Tool, ToolResultPart } from 'ai';
import { takeLast } from '../../toolset/functions/take-last.js';
import { MAX_TOOL_MS } from '../budget.js';
import type { Call } from '../call.js';
import { raceWithin } from '../deadline.js';
import type { HostTool } from '../options.js';
import { copyAsJson, deny, fail, failWith, interrupt, timeOut, type Verdict } from '../outcome.js';
import { describeThrown } from '../text.js';
import type { TurnParts } from '../turn-parts.js';
import type { Callable } from './callable.js';

/** Unlike a sandboxed tool, it can only be asked to stop. */
const MAY_GO_ON = { note: 'It was told to stop, but may have taken effect.' };

export function adoptHostTool(turn: TurnParts, tool: HostTool): Callable {
  const { sdk, budget } = turn;
  const { description, providerOptions, inputExamples, strict } = tool;
  const inputSchema = sdk.jsonSchema(() => sdk.asSchema(tool.inputSchema).jsonSchema);
  const common = { description, providerOptions, inputExamples, strict, inputSchema };
  return {
    declaration: {
      ...common,
      ...(tool.type === 'provider' && { type: tool.type, id: tool.id, args: tool.args }),
    } as Tool,
    isReadOnly: false,
    isIdempotent: tool.idempotent !== false,
    hidesChanges: true,
    // The provider runs it, on its own servers: a web search, say.
    needsNetwork: !tool.execute,
    run: async (call) => {
      const { deadline } = budget;
      const done = await raceWithin(MAX_TOOL_MS, deadline, (signal) =>
        runInHost(turn, tool, call, signal).catch((error: unknown) => failWith(error, 'exception')),
      );
      if (done) return done.value;
      return deadline.check()
        ? interrupt(deadline, MAY_GO_ON)
        : timeOut(`The tool timed out after ${MAX_TOOL_MS} ms.`, MAY_GO_ON);
    },
  };
}

async function runInHost(
  { sdk, prompt }: TurnParts,
  tool: HostTool,
  call: Call,
  abortSignal: AbortSignal,
): Promise<Verdict> {
  if (!tool.execute) return fail('unavailable', 'The tool has no execute function, and the provider did not run it.');
  const given: unknown = structuredClone(call.input);
  const checked = (await sdk.asSchema(tool.inputSchema).validate?.(given)) ?? { success: true, value: given };
  if (!checked.success) {
    return deny(
      'validation',
      `Invalid input. ${describeThrown(checked.error)}`,
      "Make the input fit the tool's schema.",
    );
  }
  const input = checked.value;
  // Version 7 of the SDK has a context for each tool. A turn gives none.
  const options = { toolCallId: call.id, messages: [...prompt.messages], abortSignal, context: undefined };
  if (typeof tool.needsApproval === 'function' ? await tool.needsApproval(input, options) : tool.needsApproval) {
    return deny('pre_hook', 'The call needs an approval that this turn cannot ask for.', 'Do without it.');
  }
  abortSignal.throwIfAborted();
  const output = await takeLast(tool.execute(input, options), abortSignal);
  return tool.toModelOutput
    ? readOutput(await tool.toModelOutput({ toolCallId: call.id, input, output }))
    : succeed(output);
}

function readOutput(output: ToolResultPart['output']): Verdict {
  if (output.type === 'text' || output.type === 'json') return succeed(output.value);
  if (output.type === 'execution-denied') return deny('pre_hook', output.reason ?? 'The host refused the call.');
  if (output.type === 'error-text') return fail('exception', output.value);
  if (output.type === 'error-json') return fail('exception', JSON.stringify(output.value));
  const text = output.value.flatMap((part) => ('text' in part ? [part.text] : [])).join('\n');
  return { ...succeed(text), media: output.value.filter((part) => !('text' in part)) };
}

function succeed(value: unknown): Verdict {
  return copyAsJson({ kind: 'result', content: { value: value ?? null } });
}
