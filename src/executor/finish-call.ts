import type { ToolError } from '../base/errors.js';
import type { FinishedJob } from '../cell/run-in-cell.js';
import type { FileChange } from '../files/change-set.js';
import type { CallStart, CallSummary } from '../workspace/invocation.js';
import type { Workspace } from '../workspace/workspace.js';
import { listRefusalNotices } from './outcome/explain-refusal.js';
import type { Outcome } from './outcome/outcome.js';
import type { PackageList } from './package-list.js';
import type { Plan } from './plan.js';
import type { ToolBody } from './tool-body.js';
import type { ToolResult } from './result.js';

/** What the steps of a call returned. One that failed early lacks those that it did not reach. */
export interface CallFacts {
  start: CallStart;
  queuedMs: number;
  body?: ToolBody;
  plan?: Plan;
  /** Whether the call asked for displays. */
  display?: boolean;
  packages?: PackageList;
  finished?: Pick<FinishedJob, 'run' | 'wasWarm'>;
  outcome: Outcome;
  landing?: Landing;
}

/** What became of a call's writes. */
export interface Landing {
  changes: FileChange[];
  committed: boolean;
  notices?: string[];
  /** Why they could not be kept. */
  error?: ToolError;
}

/** Adds the call to its context's records, and returns its result. */
export function finishCall(facts: CallFacts, workspace: Workspace): ToolResult {
  const { queuedMs, plan, finished, outcome } = facts;
  const { changes, committed } = facts.landing ?? { changes: [], committed: false };
  const summary = summarizeCall(facts);
  workspace.remember({ ...summary, changes: changes.slice(), committed });
  const error = chooseError(facts);
  return {
    ...(error ? { success: false, error } : { success: true, value: outcome.value }),
    id: summary.id,
    stdout: finished?.run.stdout ?? '',
    stderr: finished?.run.stderr ?? '',
    truncated: finished?.run.truncated ?? false,
    exitCode: outcome.exitCode ?? null,
    durationMs: summary.durationMs,
    queuedMs,
    changes,
    committed,
    notices: [
      ...(facts.packages?.notices ?? []),
      ...(finished?.run.notices ?? []),
      ...listRefusalNotices(finished?.run.traffic, error),
      ...(facts.landing?.notices ?? []),
    ],
    usage: {
      cpuMs: null,
      peakMemoryBytes: null,
      ...finished?.run.consumption,
      hostCalls: finished?.run.hostCalls ?? 0,
    },
    ...(workspace.settings.proxy?.list && { connections: finished?.run.traffic?.connections ?? [] }),
    ...(facts.display && { displays: finished?.run.displays ?? [] }),
    sandbox: {
      isolation: plan?.source.backend.name ?? null,
      staging: plan?.source.staging.mode ?? null,
      warm: finished?.wasWarm ?? false,
      unenforced: plan?.unenforced ?? [],
    },
  };
}

/** The call up to now, as the journal and the tracker keep it. */
export function summarizeCall(facts: CallFacts): CallSummary {
  const { start, queuedMs, body } = facts;
  const error = chooseError(facts);
  return {
    id: start.id,
    toolName: start.toolName,
    ...(body && { codeSha256: body.sha256 }),
    startedAt: start.startedAt,
    durationMs: Math.max(0, start.elapsedMs() - queuedMs),
    success: !error,
    ...(error && { errorCode: error.code }),
  };
}

/** The first cause wins. But what a tool dies of when a write fails says less than the excess that the host measured. */
function chooseError({ outcome: { error }, landing }: CallFacts): ToolError | undefined {
  const isOwnFailure = error?.code === 'exit' || error?.code === 'exception';
  return isOwnFailure && landing?.error?.limit === 'maxWriteBytes' ? landing.error : (error ?? landing?.error);
}
