import { unlessCancelled } from '../base/abort.js';
import { readMessage } from '../base/errors.js';
import type { CallOptions, InlineTool, ToolError } from '../index.js';
import { languageOf } from '../tool/inline-tool.js';
import type { Grants } from './grants.js';
import { collectImages, type Image } from './images.js';
import type { ToolsetSettings } from './options.js';
import { type Report, reportRefusal, reportResult } from './report.js';
import type { JsonSchema } from './schema-parts.js';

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
  const told = await executor.execute(tool, context, { ...call, ...own, readPaths, signal });
  const asItWas = { ...told };
  const telling = (async () => await onResult?.(told, tool))().catch((error: unknown) =>
    process.emitWarning(`onResult failed, and the call went on: ${readMessage(error) ?? ''}`, 'InlineToolWarning'),
  );
  await unlessCancelled(telling, signal).catch(() => undefined);
  const result = Object.assign(asItWas, told);
  // Only Python code can ask for a package by itself.
  if (result.error?.remedy?.option === 'dependencies' && !(terms.mayInstall && languageOf(tool) === 'python'))
    result.error = { ...result.error, remedy: { tool: 'No package can be added here. Do without it.' } };
  const written = showsFiles && result.committed ? result.changes : [];
  const { images, notices } = await collectImages(result.displays ?? [], written, terms.read);
  return { report: reportResult({ ...result, notices: [...notices, ...result.notices] }), images };
}
