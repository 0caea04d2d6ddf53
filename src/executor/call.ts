import { toToolError } from '../tool/errors.js';
import type { InlineTool } from '../tool/inline-tool.js';
import { checkJson } from '../tool/json-value.js';
import { applySchema } from '../tool/schema.js';
import { writerHelper } from '../workspace/commit/writer-helper.js';
import { checkScope } from '../workspace/review.js';
import type { Base, Target } from '../workspace/target.js';
import { type Blueprint, drawBlueprint } from './blueprint.js';
import { CallLog } from './call-log.js';
import { refuseCancelled, unlessAborted } from './cancellation.js';
import type { Cell } from './cell/cell.js';
import type { CallSettings } from './options.js';
import { type Plan, planCall } from './plan.js';
import { findProgramOf } from './program.js';
import { acceptInput, acceptTool } from './request.js';
import type { ToolResult } from './result.js';
import { judge } from './run/judge.js';
import type { Run } from './run/run-job.js';
import type { Services } from './services.js';
import { collectChanges } from './settle.js';
import { runInCell } from './take-cell.js';

const LATE_COMMIT_MS = 5000;

/** One call: validate, plan, take a cell, run, settle the changes, record. It never rejects. */
export async function runCall(
  services: Services,
  given: unknown,
  target: Target,
  call: CallSettings,
): Promise<ToolResult> {
  const { workspace } = target;
  const log = new CallLog(given);
  let leaveQueue: (() => void) | undefined;
  try {
    const tool = acceptTool(given);
    const plan = planCall(tool, workspace.settings, services.settings.limits, call);
    const inputJson = await unlessAborted(acceptInput(tool, call), call.signal);

    const arrival = performance.now();
    leaveQueue = await services.queue
      .enter(call.signal)
      .finally(() => (log.facts.queuedMs = Math.round(performance.now() - arrival)));
    await workspace.heal(call.signal);
    const base = target.snapshot();
    const program = await findProgramOf(tool, base.open(), plan.readPaths);
    log.codeSha256 = program.sha256;

    await services.depots.use(workspace.settings.stateDir, async (depot) => {
      writerHelper.keepFor(depot.lifetime);
      const blueprint = await drawBlueprint(services, { depot, workspace, base }, plan, call.env);
      const { backend, staging, unenforced } = blueprint;
      log.facts.sandbox = { isolation: backend.name, staging: staging.mode, warm: false, unenforced };
      await runInCell(
        services,
        { blueprint, program, entry: tool.entry, inputJson, call },
        base,
        async (cell, run, wasWarm) => {
          log.facts.sandbox.warm = wasWarm;
          await noteOutcome(log, run, { tool, plan, blueprint, cell });
          await settleChanges(log, cell, { target, base, plan, call });
        },
      );
    });
  } catch (error) {
    log.fail(error);
  } finally {
    leaveQueue?.();
  }
  const { result, record } = log.finish();
  workspace.remember(record);
  return result;
}

/** Goes as far as a call would without a job, and leaves the cell waiting. */
export async function warmUp(services: Services, given: unknown, target: Target, call: CallSettings): Promise<void> {
  const { workspace } = target;
  const plan = planCall(acceptTool(given), workspace.settings, services.settings.limits, call);
  await services.depots.use(workspace.settings.stateDir, async (depot) => {
    writerHelper.keepFor(depot.lifetime);
    if (!plan.withheld.writes) writerHelper.start(workspace.settings.sandboxDir);
    await services.spares.warm(
      await drawBlueprint(services, { depot, workspace, base: target.snapshot() }, plan, call.env),
    );
  });
}

async function noteOutcome(
  log: CallLog,
  run: Run,
  { tool, plan, blueprint, cell }: { tool: InlineTool; plan: Plan; blueprint: Blueprint; cell: Cell },
): Promise<void> {
  const { exitCode, error } = judge(run, { ...blueprint, plan, layout: cell.layout });
  Object.assign(log.facts, { stdout: run.stdout, stderr: run.stderr, truncated: run.truncated, exitCode });
  log.error = error;
  // This is how an overlay fails on a file that changed its owner since the directory was surveyed.
  if (
    error &&
    /EACCES|EPERM|EOVERFLOW|Permission denied|Value too large/.test(`${run.failure?.errno ?? ''} ${error.message}`)
  ) {
    blueprint.depot.stager.doubtSurveys();
  }
  if (error) return;
  try {
    const value = run.value ?? null;
    checkJson(value, 'value');
    log.value =
      tool.outputSchema === undefined ? value : ((await applySchema(tool.outputSchema, value, 'value')) ?? null);
  } catch (problem) {
    log.fail(problem);
  }
}

async function settleChanges(
  log: CallLog,
  cell: Cell,
  { target, base, plan, call }: { target: Target; base: Base; plan: Plan; call: CallSettings },
): Promise<void> {
  const { scope } = target.workspace.settings;
  const terms = { base, scope, limits: plan.limits, stdinBytes: Buffer.byteLength(call.stdin) };
  const set = await collectChanges(cell, terms, (changes) => (log.facts.changes = changes)).catch((error: unknown) => {
    // What a tool dies of when a write fails says less than the excess that the host has measured.
    const isOwnFailure = log.error?.code === 'exit' || log.error?.code === 'exception';
    if (isOwnFailure && toToolError(error).limit === 'maxWriteBytes') log.error = undefined;
    throw error;
  });
  if (set.changes.length === 0 || (log.error && call.commit !== 'always')) return;
  await checkScope(set.changes, base.open(), scope);
  if (call.commit === 'never' || log.error?.limit === 'maxWriteBytes') return;
  // A call that commits although it was cancelled still must not wait long for another host.
  const isLate = call.signal?.aborted && call.commit === 'always';
  await target.edit(
    (_, apply) => {
      if (call.signal?.aborted && call.commit !== 'always') throw refuseCancelled();
      call.onCommit?.();
      return apply(set, log.summarize());
    },
    isLate ? AbortSignal.timeout(LATE_COMMIT_MS) : call.signal,
  );
  log.facts.committed = true;
}
