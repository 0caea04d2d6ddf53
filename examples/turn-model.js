import { MockLanguageModelV3 } from 'ai/test';

/** A model that needs no key. It gives these replies in order: a text, or calls as `{ toolName: input }`. */
export function scriptModel(...replies) {
  return new MockLanguageModelV3({
    doGenerate: async () => {
      const reply = replies.shift() ?? 'I have nothing to add.';
      const isText = typeof reply === 'string';
      const toCall = ([toolName, input]) => ({
        type: 'tool-call',
        toolCallId: crypto.randomUUID(),
        toolName,
        input: JSON.stringify(input),
      });
      return {
        content: isText ? [{ type: 'text', text: reply }] : Object.entries(reply).map(toCall),
        finishReason: { unified: isText ? 'stop' : 'tool-calls' },
        usage: { inputTokens: {}, outputTokens: {} },
        warnings: [],
      };
    },
  });
}
