import { randomUUID } from 'node:crypto';
import { tracingChannel } from 'node:diagnostics_channel';
import { InlineToolError } from '../base/errors.js';
import { type InlineTool, LANGUAGE_NAMES, languageOf, nameOf } from '../tool/inline-tool.js';
import type { ToolResult } from './result.js';

const channel = tracingChannel('inline-tool-executor:call');

/**
 * Tells the channel's subscribers of one call. They are handed what the traced function gives or throws, and a tool can
 * put a secret in any of its words. So that function gives a summary, and the caller gets the real thing past it.
 */
export function traceCall(tool: unknown, run: (id?: string) => Promise<ToolResult>): Promise<ToolResult> {
  if (!channel.hasSubscribers) return run();
  const trace = { id: randomUUID(), toolName: nameOf(tool), language: findLanguage(tool) };
  const { id } = trace;
  let running: Promise<ToolResult>;
  const traced = channel.tracePromise(() => {
    running = run(id);
    return running.then(summarize, (error: unknown) => {
      throw new InlineToolError((error as InlineToolError).code, 'The call was not made. Its caller has the reason.');
    });
  }, trace);
  const settle = (): Promise<ToolResult> => running;
  return traced.then(settle, settle);
}

function summarize({ success, error, exitCode, durationMs, queuedMs, committed, state, usage, sandbox }: ToolResult) {
  return {
    success,
    ...(error && { errorCode: error.code }),
    ...(error?.limit && { limit: error.limit }),
    exitCode,
    durationMs,
    queuedMs,
    committed,
    ...(state && { state }),
    usage: { ...usage },
    sandbox: { ...sandbox, unenforced: [...sandbox.unenforced] },
  };
}

/** The tool has yet to be validated. */
function findLanguage(tool: unknown): string | null {
  try {
    const language = languageOf(tool as InlineTool);
    return LANGUAGE_NAMES.includes(language) ? language : null;
  } catch {
    return null;
  }
}
