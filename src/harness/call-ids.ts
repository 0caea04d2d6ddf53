import type { LanguageModelMiddleware, ModelMessage } from 'ai';
import { listCalls } from './history.js';

/**
 * Some servers number each reply's calls from nought or give them no id, and others refuse a history in which an id
 * repeats. This must come before the SDK reads the reply, since it takes two calls with one id for the same call.
 */
export function keepIdsUnique(earlier: ModelMessage[]): LanguageModelMiddleware {
  return {
    specificationVersion: 'v3',
    wrapGenerate: async ({ doGenerate }) => {
      const used = new Set(earlier.flatMap(listCalls).map(({ toolCallId }) => toolCallId));
      const reply = await doGenerate();
      const content = reply.content.map((part) =>
        part.type === 'tool-call' && !part.providerExecuted
          ? { ...part, toolCallId: claimId(part.toolCallId, used) }
          : part,
      );
      return { ...reply, content };
    },
  };
}

function claimId(given: string, used: Set<string>): string {
  const base = given || 'call';
  let id = base;
  for (let count = used.size; used.has(id); count++) id = `${base.slice(0, 32)}_${count}`;
  used.add(id);
  return id;
}
