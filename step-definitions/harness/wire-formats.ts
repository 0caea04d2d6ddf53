// The two HTTP formats that the scripted server speaks, and the rules by which their real servers refuse a history.
import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';

export interface Call {
  id: string;
  name: string;
  /** As the model wrote them, so not always JSON. */
  args: string;
}

/** A request, whichever format it came in. */
export interface Request {
  system: string;
  tools: { name: string; description?: string; schema: any }[];
  messages: { role: string; text: string; calls: Call[]; resultFor?: string; blocks?: any[] }[];
}

interface Format {
  connect(baseURL: string): any;
  read(body: any): Request;
  write(text: string | undefined, calls: Call[], isCutOff: boolean): object;
}

export const FORMATS: Record<string, Format> = {
  openai: {
    connect: (baseURL) => createOpenAICompatible({ name: 'scripted', baseURL })('scripted-1'),
    read: ({ messages, tools = [] }) => ({
      system: messages.flatMap(({ role, content }: any) => (role === 'system' ? [content] : [])).join('\n'),
      tools: tools.map(({ function: { name, description, parameters } }: any) => ({
        name,
        description,
        schema: parameters,
      })),
      messages: messages
        .filter(({ role }: any) => role !== 'system')
        .map(({ role, content, tool_calls = [], tool_call_id }: any) => ({
          role,
          text: Array.isArray(content) ? content.map(({ text = '' }) => text).join('') : (content ?? ''),
          calls: tool_calls.map(({ id, function: call }: any) => ({ id, name: call.name, args: call.arguments })),
          resultFor: tool_call_id,
        })),
    }),
    write: (text, calls, isCutOff) => ({
      choices: [
        {
          message: {
            role: 'assistant',
            content: text ?? null,
            tool_calls: calls.map(({ id, name, args }) => ({
              id,
              type: 'function',
              function: { name, arguments: args },
            })),
          },
          finish_reason: isCutOff ? 'length' : calls.length > 0 ? 'tool_calls' : 'stop',
        },
      ],
      usage: { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 },
    }),
  },
  anthropic: {
    connect: (baseURL) => createAnthropic({ baseURL, apiKey: 'none' })('claude-sonnet-4-5'),
    read: ({ system = [], messages, tools = [] }) => ({
      system: system.map(({ text }: any) => text).join('\n'),
      tools: tools.map(({ name, description, input_schema }: any) => ({ name, description, schema: input_schema })),
      messages: messages.flatMap(readBlocks),
    }),
    write: (text, calls, isCutOff) => ({
      type: 'message',
      content: [
        ...(text === undefined ? [] : [{ type: 'text', text }]),
        ...calls.map(({ id, name, args }) => ({ type: 'tool_use', id, name, input: JSON.parse(args) })),
      ],
      stop_reason: isCutOff ? 'max_tokens' : calls.length > 0 ? 'tool_use' : 'end_turn',
      usage: { input_tokens: 100, output_tokens: 10 },
    }),
  },
};

/** The strictest of the providers' rules, together. */
export function findFault({ messages, tools }: Request) {
  const NAME = /^[\w-]{1,64}$/;
  const [seen, open] = [new Set<string>(), new Set<string>()];
  if (tools.some(({ name, schema }) => !NAME.test(name) || (schema && schema.type !== 'object'))) return 'a bad tool';
  for (const [index, { role, text, calls, resultFor }] of messages.entries()) {
    if (role === 'tool' && !open.delete(resultFor!)) return `a result without a call: ${resultFor}`;
    if (role !== 'tool' && open.size > 0) return `a call without a result: ${[...open]}`;
    if (role === 'user' && index > 0 && messages[index - 1].role !== 'assistant') return 'a user message out of turn';
    if (!text.trim() && (text !== '' || calls.length === 0)) return 'a blank message';
    for (const { id, name, args } of calls) {
      if (seen.has(id) || !NAME.test(id)) return `a repeated or bad id: ${id}`;
      if (!NAME.test(name) || !args.startsWith('{')) return `a bad call: ${name} ${args}`;
      seen.add(id);
      open.add(id);
    }
  }
  return open.size > 0 ? `a call without a result: ${[...open]}` : undefined;
}

function readBlocks({ role, content }: any) {
  const ofType = (type: string, blocks = content) => blocks.filter((block: any) => block.type === type);
  const joinText = (blocks: any[]) => ofType('text', blocks).reduce((all: string, { text }: any) => all + text, '');
  const results = ofType('tool_result').map(({ tool_use_id, content: inner }: any) => ({
    role: 'tool',
    calls: [],
    resultFor: tool_use_id,
    ...(typeof inner === 'string' ? { text: inner } : { text: joinText(inner), blocks: inner }),
  }));
  const calls = ofType('tool_use').map(({ id, name, input }: any) => ({ id, name, args: JSON.stringify(input) }));
  return results.length === content.length ? results : [...results, { role, text: joinText(content), calls }];
}
