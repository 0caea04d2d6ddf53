import { randomUUID } from 'node:crypto';
import { type ToolError, toToolError } from '../tool/errors.js';
import { nameOf } from '../tool/inline-tool.js';
import type { CallSummary, Invocation } from '../workspace/invocation.js';
import type { ResultFacts, ToolResult } from './result.js';

/** What is known of a call so far. Its result and its record both come from here. */
export class CallLog {
  readonly facts: ResultFacts = {
    id: randomUUID(),
    stdout: '',
    stderr: '',
    truncated: false,
    exitCode: null,
    durationMs: 0,
    queuedMs: 0,
    changes: [],
    committed: false,
    sandbox: { isolation: null, staging: null, warm: false, unenforced: [] },
  };
  value: unknown = null;
  codeSha256?: string;
  /** The first cause wins. */
  error?: ToolError;
  private readonly toolName: string;
  private readonly startedAt = new Date().toISOString();
  private readonly start = performance.now();

  constructor(tool: unknown) {
    this.toolName = nameOf(tool);
  }

  fail(error: unknown): void {
    this.error ??= toToolError(error);
  }

  summarize(): CallSummary {
    const { facts, toolName, codeSha256, startedAt, error } = this;
    const durationMs = Math.max(0, Math.round(performance.now() - this.start) - facts.queuedMs);
    return {
      id: facts.id,
      toolName,
      ...(codeSha256 && { codeSha256 }),
      startedAt,
      durationMs,
      success: !error,
      ...(error && { errorCode: error.code }),
    };
  }

  finish(): { result: ToolResult; record: Invocation } {
    const { facts, error, value } = this;
    const summary = this.summarize();
    const outcome = error ? { success: false as const, error } : { success: true as const, value };
    const result = { ...outcome, ...facts, durationMs: summary.durationMs };
    return { result, record: { ...summary, changes: facts.changes.slice(), committed: facts.committed } };
  }
}
