import type { JSONValue, ModelMessage, ToolCallPart, ToolResultPart } from 'ai';
import { fail, type Outcome, type Verdict } from './outcome.js';

type Filed = Verdict & Pick<Outcome, 'toolName' | 'callId'>;

/** Gives a result to each call that has none, as a crash or a dropped stream leaves it. Providers refuse such a call. */
export function completeHistory(messages: ModelMessage[]): ModelMessage[] {
  return messages.flatMap((message, index): ModelMessage[] => {
    const open = new Map(
      listCalls(message).flatMap((call) => (call.providerExecuted ? [] : [[call.toolCallId, call]])),
    );
    for (let next = index + 1; open.size > 0; next++) {
      const later = messages[next];
      if (later?.role !== 'tool') break;
      for (const part of later.content) if (part.type === 'tool-result') open.delete(part.toolCallId);
    }
    const verdict = fail('cancelled', 'The call was interrupted, and whether it ran is unknown.');
    const lost = [...open].map(([callId, { toolName }]) => ({ ...verdict, callId, toolName }));
    return lost.length > 0 ? [message, toToolMessage(lost)] : [message];
  });
}

export function listCalls({ role, content }: ModelMessage): ToolCallPart[] {
  return role === 'assistant' && Array.isArray(content) ? content.filter((part) => part.type === 'tool-call') : [];
}

export function toToolMessage(outcomes: Filed[]): ModelMessage {
  const content = outcomes.map((outcome): ToolResultPart => ({
    type: 'tool-result',
    toolCallId: outcome.callId,
    toolName: outcome.toolName,
    output: toOutput(outcome),
  }));
  return { role: 'tool', content };
}

function toOutput({ content, media = [] }: Verdict): ToolResultPart['output'] {
  const text = JSON.stringify(content);
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- Only the union's "media" member is.
  if (media.length > 0) return { type: 'content', value: [{ type: 'text', text }, ...media] };
  return { type: 'error' in content ? 'error-json' : 'json', value: JSON.parse(text) as JSONValue };
}
