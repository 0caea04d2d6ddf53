import type { AssistantContent, LanguageModel, ModelMessage } from 'ai';
import { isRecord } from '../base/is-record.js';
import { assignToolNames } from '../tool/tool-names.js';
import type { Call } from './call.js';
import { keepIdsUnique } from './call-ids.js';
import { freezeDeeply, holdsRoundedNumber } from './json.js';
import type { Turn } from './turn.js';

export interface Reply {
  text: string;
  calls: Call[];
  /** Absent if the model sent nothing. */
  message?: ModelMessage;
  finishReason: string;
}

type ResolvedModel = Extract<LanguageModel, { specificationVersion: 'v3' }>;
type Generated = Awaited<ReturnType<Turn['sdk']['generateText']>>;

const LAST_STEP = 'This turn allows no more tool calls after those already made. Answer now with what you have.';
const ROUNDED =
  'An integer beyond 2^53 loses digits, and your call may now show it rounded. Copy it from its source, as a string.';

/** One step. Gives undefined if the turn was cut off or the model failed. The SDK tries 429 and 5xx twice more. */
export async function askModel({ sdk, settings, budget, state, prompt, toolbox }: Turn): Promise<Reply | undefined> {
  const { deadline } = budget;
  const isLast = budget.spent.steps > 1 && (budget.countLeft('steps') === 0 || budget.countLeft('toolCalls') === 0);
  const endTrace = state.startTrace({ type: 'model' });
  try {
    const done = await deadline.race(() =>
      sdk.generateText({
        model: settings.model,
        system: [prompt.system, isLast && LAST_STEP].filter(Boolean).join('\n\n') || undefined,
        messages: [...prompt.messages],
        tools: toolbox.declare(),
        abortSignal: deadline.signal,
        // Only here has the SDK resolved a model that was given by name, or written for its previous version.
        prepareStep: ({ model }) => ({
          model: sdk.wrapLanguageModel({ model: model as ResolvedModel, middleware: keepIdsUnique(prompt.messages) }),
        }),
      }),
    );
    if (!done) {
      endTrace(deadline.check() === 'cancelled' ? 'cancelled' : 'timed_out');
      return undefined;
    }
    state.addTokens(done.value.usage);
    if (done.value.finishReason === 'error') throw new Error('The provider ended the reply with an error.');
    const reply = readReply(done.value);
    endTrace('completed');
    return reply;
  } catch (error) {
    endTrace('failed');
    state.report('model', error);
    return undefined;
  }
}

/** Takes the calls out of a reply, and mends what a provider would refuse if it were sent back. */
function readReply({ text, toolCalls, response, finishReason }: Generated): Reply {
  const sent = response.messages.find((message) => message.role === 'assistant')?.content;
  const parts = Array.isArray(sent) ? sent : [];
  const parsed = toolCalls.filter(({ providerExecuted }) => !providerExecuted);
  const calls: Call[] = [];
  const content = parts.flatMap((part): Exclude<AssistantContent, string> => {
    if (part.type === 'text') return part.text.trim() ? [part] : [];
    if (part.type !== 'tool-call') return [part];
    if (part.providerExecuted) {
      return parts.some((other) => other.type === 'tool-result' && other.toolCallId === part.toolCallId) ? [part] : [];
    }
    const input: unknown = parsed[calls.length]?.input;
    const call = {
      id: part.toolCallId,
      toolName: part.toolName,
      safeName: assignToolNames([part.toolName]).join(),
      input: freezeDeeply(structuredClone(input)),
      flaw: findFlaw(input, finishReason),
    };
    calls.push(call);
    return [{ ...part, toolName: call.safeName, input: isRecord(input) ? input : {} }];
  });
  return { text, calls, finishReason, ...(content.length > 0 && { message: { role: 'assistant', content } }) };
}

function findFlaw(input: unknown, finishReason: string): string | undefined {
  // Arguments that were cut off can still parse, as less than the model meant.
  if (finishReason === 'length' || finishReason === 'content-filter') return 'The reply was cut off before its end.';
  if (isRecord(input)) return holdsRoundedNumber(input) ? ROUNDED : undefined;
  return typeof input === 'string'
    ? 'The arguments are not valid JSON for an object.'
    : 'The arguments are not an object.';
}
