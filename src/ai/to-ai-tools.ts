import type { JSONValue, jsonSchema, ToolSet } from 'ai';
import loadAi from './load-ai.cjs';
import { explainMissingPeer } from '../base/missing-peer.js';
import type { Report } from '../toolset/report.js';
import { offerTools, type Toolset } from '../toolset/toolset.js';

/**
 * Makes tools for the AI SDK's `generateText` and `streamText`. A call that fails does not throw: the model is told
 * why, and can try again. The `abortSignal` of the request ends the tool's processes.
 */
export function toAiTools(set: Toolset): ToolSet {
  const offers = offerTools(set, 'toAiTools');
  const toSchema = loadJsonSchema();
  const tools: ToolSet = {};
  for (const offer of offers) {
    tools[offer.name] = {
      description: offer.description,
      inputSchema: toSchema(offer.inputSchema),
      execute: async (given: unknown, { abortSignal }) => (await offer.call(given, abortSignal)).report,
      toModelOutput: ({ output }: { output: Report }) => ({
        type: output.success ? ('json' as const) : ('error-json' as const),
        value: output as unknown as JSONValue,
      }),
    };
  }
  return tools;
}

function loadJsonSchema(): typeof jsonSchema {
  try {
    return (loadAi() as { jsonSchema: typeof jsonSchema }).jsonSchema;
  } catch (error) {
    throw explainMissingPeer(error, 'toAiTools', 'ai@6');
  }
}
