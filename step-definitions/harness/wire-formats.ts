// The two HTTP formats that the scripted server speaks, and the rules by which their real servers refuse a history.
import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import type { LanguageModel } from 'ai';

export interface Call {
  id: string;
  name: string;
  /** As the model wrote them, so not always JSON. */
  args: string;
}

/** A request, whichever format it came in. */
export interface Request {
  system: string;
  tools: { name: string; description?: string; schema?: Schema }[];
  messages: { role: string; text: string; calls: Call[]; resultFor?: string; blocks?: Block[] }[];
}

interface Schema {
  type?: string;
}

/** A part of a message. Which fields it has depends on its type. */
interface Block {
  type: string;
  text: string;
  id: string;
  name: string;
  input: unknown;
  tool_use_id: string;
  content: string | Block[];
}

interface OpenAiBody {
  tools?: { function: { name: string; description?: string; parameters: Schema } }[];
  messages: {
    role: string;
    content: string | Block[] | null;
    tool_calls?: { id: string; function: { name: string; arguments: string } }[];
    tool_call_id?: string;
  }[];
}

interface AnthropicBody {
  system?: Block[];
  tools?: { name: string; description?: string; input_schema?: Schema }[];
  messages: { role: string; content: Block[] }[];
}

interface Format {
  connect(baseURL: string): LanguageModel;
  read(body: object): Request;
  write(text: string | undefined, calls: Call[], isCutOff: boolean): object;
}

export const FORMATS: Record<string, Format> = {
  openai: {
    connect: (baseURL) => createOpenAICompatible({ name: 'scripted', baseURL })('scripted-1'),
    read: ({ messages, tools = [] }: OpenAiBody) => ({
      system: messages.flatMap(({ role, content }) => (role === 'system' ? [content] : [])).join('\n'),
      tools: tools.map(({ function: { name, description, parameters } }) => ({
        name,
        description,
        schema: parameters,
      })),
      messages: messages
        .filter(({ role }) => role !== 'system')
        .map(({ role, content, tool_calls = [], tool_call_id }) => ({
          role,
          text: Array.isArray(content) ? content.map(({ text = '' }) => text).join('') : (content ?? ''),
          calls: tool_calls.map(({ id, function: call }) => ({ id, name: call.name, args: call.arguments })),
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
    read: ({ system = [], messages, tools = [] }: AnthropicBody) => ({
      system: system.map(({ text }) => text).join('\n'),
      tools: tools.map(({ name, description, input_schema }) => ({ name, description, schema: input_schema })),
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

function readBlocks({ role, content }: AnthropicBody['messages'][number]): Request['messages'] {
  const ofType = (type: string, blocks = content) => blocks.filter((block) => block.type === type);
  const joinText = (blocks: Block[]) => ofType('text', blocks).reduce((all, { text }) => all + text, '');
  const results = ofType('tool_result').map(({ tool_use_id, content: inner }) => ({
    role: 'tool',
    calls: [],
    resultFor: tool_use_id,
    ...(typeof inner === 'string' ? { text: inner } : { text: joinText(inner), blocks: inner }),
  }));
  const calls = ofType('tool_use').map(({ id, name, input }) => ({ id, name, args: JSON.stringify(input) }));
  return results.length === content.length ? results : [...results, { role, text: joinText(content), calls }];
}
