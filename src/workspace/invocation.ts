import { randomUUID } from 'node:crypto';
import type { ErrorCode } from '../base/errors.js';
import type { FileChange } from '../files/change-set.js';

/** A call, a draft's commit or a revert, as the tracker lists it. */
export interface Invocation {
  id: string;
  /** `"draft"` for a draft's commit, `"revert"` for a revert. */
  toolName: string;
  codeSha256?: string;
  /** ISO 8601, in UTC. */
  startedAt: string;
  durationMs: number;
  success: boolean;
  errorCode?: ErrorCode;
  changes: FileChange[];
  committed: boolean;
}

export type CallSummary = Omit<Invocation, 'changes' | 'committed'>;

/** @internal What is known of an invocation from its first moment. */
export interface CallStart extends Pick<Invocation, 'id' | 'toolName' | 'startedAt'> {
  elapsedMs: () => number;
}

/** @internal */
export function startCall(toolName: string, id: string = randomUUID()): CallStart {
  const [startedAt, start] = [new Date().toISOString(), performance.now()];
  return { id, toolName, startedAt, elapsedMs: () => Math.round(performance.now() - start) };
}

/** @internal For a commit that no tool made. */
export function summarizeHostCall({ elapsedMs, ...start }: CallStart): CallSummary {
  return { ...start, durationMs: elapsedMs(), success: true };
}
