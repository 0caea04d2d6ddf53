import { readMessage } from '../base/errors.js';
import type { CallOptions, InlineTool, ToolError, ToolResult } from '../index.js';
import { languageOf } from '../tool/inline-tool.js';
import type { Grants } from './grants.js';
import { collectImages, type Image } from './images.js';
import type { ToolsetSettings } from './options.js';
import { type Report, reportRefusal, reportResult } from './report.js';
import type { JsonSchema } from './schema-parts.js';
import { tellHost, toBare, warnHost } from './tell-host.js';

/** One tool as a model sees it, whichever protocol lies between. */
export interface Offer {
  name: string;
  description: string;
  inputSchema: JsonSchema;
  grants: Grants;
  /** Whether it runs code in a session, which collects displays. */
  isOfSession?: boolean;
  call(given: unknown, caller: Caller): Promise<Answer>;
}

/** What a protocol adds to a model's arguments. */
export interface Caller {
  signal?: AbortSignal;
  /** Whether the images that a call wrote are shown, besides its displays. */
  showsFiles?: boolean;
  /** What the AI SDK gave with the call, for the functions that its code calls. */
  sdkOptions?: { toolCallId: string; context?: unknown };
}

export interface Answer {
  report: Report;
  images: Image[];
}

export function refuseCall(error: ToolError): Answer {
  return { report: reportRefusal(error), images: [] };
}

/** Executes a tool on the set's terms. `own.readPaths` come on top of the set's. */
export async function runOffered(
  { executor, context, call, terms, onResult }: ToolsetSettings,
  tool: InlineTool,
  own: CallOptions,
  { signal, showsFiles }: Caller,
): Promise<Answer> {
  const readPaths = [...call.readPaths, ...(own.readPaths ?? [])];
  const result = await executor.execute(tool, context, { ...call, ...own, readPaths, signal });
  const answer = async (told: ToolResult): Promise<Answer> => {
    const written = showsFiles && told.committed ? told.changes : [];
    const { images, notices } = await collectImages(told.displays ?? [], written, terms.read);
    const shown = { ...told, notices: [...notices, ...told.notices] };
    // Only Python code can ask for a package by itself.
    if (shown.error?.remedy?.option === 'dependencies' && !(terms.mayInstall && languageOf(tool) === 'python'))
      shown.error = { ...shown.error, remedy: { tool: 'No package can be added here. Do without it.' } };
    return { report: reportResult(shown), images };
  };
  if (!onResult) return answer(result);
  const bare = toBare(result);
  return answer(await tellHost(onResult, result, tool, signal)).catch((error: unknown) => {
    warnHost(`onResult left a result that makes no report, so the model got an empty one: ${readMessage(error) ?? ''}`);
    return answer(bare);
  });
}
