// Each provider's package, the shape of what it sends, and the rules by which its real server refuses a tool.
/* eslint-disable @typescript-eslint/no-explicit-any -- A request is whatever the package sends. */
import { createAnthropic } from '@ai-sdk/anthropic';
import { createGoogleGenerativeAI } from '@ai-sdk/google';
import { createOpenAI } from '@ai-sdk/openai';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import type { LanguageModel } from 'ai';

export interface ScriptedCall {
  name: string;
  input: unknown;
}

export interface SeenTool {
  name: string;
  description: string;
  inputSchema: any;
  strict?: boolean;
}

/** A request, whichever protocol it came in. `result` is its last message, read as a tool's. */
export interface Seen {
  tools: SeenTool[];
  result(): { text: string; images: string[]; isError?: boolean };
}

export interface Provider {
  /** Its server makes every field required, and every object closed, unless a tool says otherwise. */
  isStrictByDefault?: true;
  connect(baseURL: string): LanguageModel;
  read(body: any): Seen;
  answer(call: ScriptedCall | undefined, turn: number, isStream?: boolean): object;
}

const pluck = (parts: any[], read: (part: any) => unknown) => parts.map(read).filter(Boolean) as string[];

export const PROVIDERS: Record<string, Provider> = {
  'OpenAI-compatible': {
    connect: (baseURL) => createOpenAICompatible({ baseURL, name: 'scripted' })('scripted'),
    read: ({ tools, messages }) => ({
      tools: tools.map(({ function: { parameters, ...rest } }: any) => ({ ...rest, inputSchema: parameters })),
      result: () => ({ text: messages.at(-1).content, images: [] }),
    }),
    answer: (call, turn, isStream) => {
      const invocation = call && { name: call.name, arguments: JSON.stringify(call.input) };
      const message = call
        ? { role: 'assistant', tool_calls: [{ index: 0, id: `call_${turn}`, type: 'function', function: invocation }] }
        : { role: 'assistant', content: 'Done' };
      return {
        choices: [{ index: 0, [isStream ? 'delta' : 'message']: message, finish_reason: call ? 'tool_calls' : 'stop' }],
      };
    },
  },
  OpenAI: {
    isStrictByDefault: true,
    connect: (baseURL) => createOpenAI({ baseURL, apiKey: 'unused' })('gpt-5'),
    read: ({ tools, input }) => ({
      tools: tools.map(({ parameters, ...rest }: any) => ({ ...rest, inputSchema: parameters })),
      result: () => {
        const { output } = input.at(-1);
        if (typeof output === 'string') return { text: output, images: [] };
        return { text: output[0].text, images: pluck(output, (part) => part.image_url?.split('base64,')[1]) };
      },
    }),
    answer: (call, turn) => ({
      id: `resp_${turn}`,
      created_at: 1,
      model: 'gpt-5',
      output: [
        call
          ? {
              type: 'function_call',
              id: `fc_${turn}`,
              call_id: `call_${turn}`,
              name: call.name,
              arguments: JSON.stringify(call.input),
            }
          : {
              type: 'message',
              role: 'assistant',
              id: `msg_${turn}`,
              content: [{ type: 'output_text', text: 'Done', annotations: [] }],
            },
      ],
      usage: { input_tokens: 1, output_tokens: 1 },
    }),
  },
  Anthropic: {
    connect: (baseURL) => createAnthropic({ baseURL, apiKey: 'unused' })('claude-sonnet-4-5'),
    read: ({ tools, messages }) => ({
      tools: tools.map(({ input_schema, ...rest }: any) => ({ ...rest, inputSchema: input_schema })),
      result: () => {
        const [{ content, is_error: isError = false }] = messages.at(-1).content;
        if (typeof content === 'string') return { text: content, images: [], isError };
        return { text: content[0].text, images: pluck(content, (part) => part.source?.data), isError };
      },
    }),
    answer: (call, turn) => ({
      type: 'message',
      content: [call ? { type: 'tool_use', id: `toolu_${turn}`, ...call } : { type: 'text', text: 'Done' }],
      stop_reason: call ? 'tool_use' : 'end_turn',
      usage: { input_tokens: 1, output_tokens: 1 },
    }),
  },
  Google: {
    connect: (baseURL) => createGoogleGenerativeAI({ baseURL, apiKey: 'unused' })('gemini-2.5-flash'),
    read: ({ tools, contents }) => ({
      tools: tools[0].functionDeclarations.map(({ parameters, parametersJsonSchema, ...rest }: any) => ({
        ...rest,
        inputSchema: parameters ?? parametersJsonSchema ?? { type: 'object' },
      })),
      result: () => {
        const { parts } = contents.at(-1);
        const { response } = parts[0].functionResponse;
        const said = response.content ?? response.error;
        const text = typeof said === 'string' ? said : JSON.stringify(said);
        return { text, images: pluck(parts, (part) => part.inlineData?.data) };
      },
    }),
    answer: (call) => ({
      candidates: [
        {
          content: {
            role: 'model',
            parts: [call ? { functionCall: { name: call.name, args: call.input } } : { text: 'Done' }],
          },
          finishReason: 'STOP',
        },
      ],
      usageMetadata: { promptTokenCount: 1, candidatesTokenCount: 1, totalTokenCount: 2 },
    }),
  },
};

/** The rules of all the providers, together. */
export function findFault({ name, inputSchema, strict }: SeenTool, provider?: Provider) {
  const atTop = ['oneOf', 'anyOf', 'allOf', 'enum', 'not'].find((keyword) => keyword in inputSchema);
  const odd = Object.keys(inputSchema.properties ?? {}).find((key) => !/^[a-zA-Z0-9_.-]{1,64}$/.test(key));
  let isBare = false;
  JSON.stringify(
    inputSchema,
    (_, value) => ((isBare ||= value?.type === 'array' && value.items?.constructor !== Object), value),
  );
  const fault =
    (inputSchema.type !== 'object' && 'is no object') ||
    (atTop && `has ${atTop} at its top`) ||
    (odd !== undefined && `has the property "${odd}"`) ||
    (isBare && 'has an array without one schema for its items') ||
    (provider?.isStrictByDefault && strict !== false && 'would be made strict');
  return fault ? `The schema of ${name} ${fault}.` : undefined;
}
