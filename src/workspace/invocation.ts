import type { ErrorCode } from '../tool/errors.js';
import type { FileChange } from './change-set.js';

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
