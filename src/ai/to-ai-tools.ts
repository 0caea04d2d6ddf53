import type { JSONValue, jsonSchema, ToolResultPart, ToolSet } from 'ai';
import loadAi from './load-ai.cjs';
import { explainMissingPeer } from '../base/missing-peer.js';
import type { Image } from '../toolset/images.js';
import type { Toolset } from '../toolset/options.js';
import type { Report } from '../toolset/report.js';
import { offerTools } from '../toolset/toolset.js';

/** The images are part of it, since the SDK makes the model's message again from an output that was stored. */
type Output = Report & { images?: Image[] };
type ModelOutput = ToolResultPart['output'];

/**
 * Makes tools for the AI SDK's `generateText` and `streamText`. A call that fails does not throw: the model is told
 * why, and can try again. The `abortSignal` of the request ends the tool's processes.
 */
export function toAiTools(set: Toolset): ToolSet {
  const offers = offerTools(set, 'toAiTools');
  const { toSchema, major } = loadSdk();
  const tools: ToolSet = {};
  for (const offer of offers) {
    tools[offer.name] = {
      description: offer.description,
      inputSchema: toSchema(offer.inputSchema),
      // Left to itself, OpenAI closes every object and requires every field.
      strict: false,
      execute: async (given: unknown, sdkOptions): Promise<Output> => {
        const { report, images } = await offer.call(given, { signal: sdkOptions.abortSignal, sdkOptions });
        return images.length > 0 ? { ...report, images } : report;
      },
      toModelOutput: ({ output }: { output: Output }) => toModelOutput(output, major),
    };
  }
  return tools;
}

function toModelOutput({ images, ...report }: Output, major: number): ModelOutput {
  if (!images) return { type: report.success ? 'json' : 'error-json', value: report as unknown as JSONValue };
  const parts = images.map(({ mediaType, data }) =>
    major < 7 ? { type: 'image-data', mediaType, data } : { type: 'file', mediaType, data: { type: 'data', data } },
  );
  const value: object[] = [{ type: 'text', text: JSON.stringify(report) }, ...parts];
  return { type: 'content', value } as ModelOutput;
}

function loadSdk(): { toSchema: typeof jsonSchema; major: number } {
  try {
    const { sdk, version } = loadAi();
    return { toSchema: (sdk as { jsonSchema: typeof jsonSchema }).jsonSchema, major: parseInt(version) };
  } catch (error) {
    throw explainMissingPeer(error, 'toAiTools', 'ai@6');
  }
}
