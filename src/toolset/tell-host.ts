import { unlessCancelled } from '../base/abort.js';
import { readMessage } from '../base/errors.js';
import type { InlineTool, ToolResult } from '../index.js';
import type { Toolset } from './options.js';

/** For the host's own mistakes that must not stop a model's work. */
export function warnHost(message: string): void {
  process.emitWarning(message, 'InlineToolWarning');
}

/** Returns the result as `onResult` left it. If the request was aborted first, that may not have removed its secrets yet. */
export async function tellHost(
  onResult: NonNullable<Toolset['onResult']>,
  result: ToolResult,
  tool: InlineTool,
  signal?: AbortSignal,
): Promise<ToolResult> {
  const bare = toBare(result);
  const telling = (async () => await onResult(result, tool))().catch((error: unknown) =>
    warnHost(`onResult failed, and the call went on: ${readMessage(error) ?? ''}`),
  );
  try {
    await unlessCancelled(telling, signal);
  } catch {
    return bare;
  }
  const kept = Object.entries(result).filter(([, value]) => value !== undefined && value !== null);
  return { ...bare, ...(result.success && { error: undefined }), ...Object.fromEntries(kept) };
}

/** How a call ended, without a word of the tool's. */
export function toBare(result: ToolResult): ToolResult {
  const empty = { stdout: '', stderr: '', changes: [], notices: [], displays: [] };
  if (result.success) return { ...result, ...empty, value: null };
  return {
    ...result,
    ...empty,
    error: { code: result.error.code, message: `The call ended as ${result.error.code}.` },
  };
}
