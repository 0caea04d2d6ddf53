import { refuseCancelled } from '../base/abort.js';
import { toToolError } from '../base/errors.js';
import type { CellPool } from '../cell/cell-pool.js';
import { runInCell } from '../cell/run-in-cell.js';
import { nameOf } from '../tool/inline-tool.js';
import { startCall } from '../workspace/invocation.js';
import type { Target } from '../workspace/target.js';
import type { FactoryCache } from './factories.js';
import { finishCall } from './finish-call.js';
import { installPackages } from './install-packages.js';
import { landChanges, readDeadCell } from './land-changes.js';
import type { Machine } from './machine.js';
import type { CallSettings, ExecutorSettings } from './options.js';
import { readOutcome } from './outcome/outcome.js';
import { type Plan, planCell } from './plan.js';
import { findBody, type ToolBody } from './tool-body.js';
import type { CallQueue } from './queue.js';
import { acceptRequest, acceptTool, toJob } from './request.js';
import type { ToolResult } from './result.js';

/** What an executor keeps from one call to the next. */
export interface ExecutorState {
  settings: ExecutorSettings;
  machine: Machine;
  queue: CallQueue;
  factoryCache: FactoryCache;
  pool: CellPool;
}

/** One call, from the tool as it was given to the result. It never rejects. */
export async function runCall(
  { settings, machine, queue, factoryCache, pool }: ExecutorState,
  given: unknown,
  target: Target,
  call: CallSettings,
): Promise<ToolResult> {
  const { workspace } = target;
  const [start, { display }] = [startCall(nameOf(given), call.id), call];
  // A call that fails early still reports these, if it got as far.
  let queuedMs = 0;
  let body: ToolBody | undefined;
  let plan: Plan | undefined;
  try {
    // Validate the tool and its input, and decide what it may do.
    const request = await acceptRequest(acceptTool(given), target, settings.limits, call);

    // Have its packages installed. That time is not the call's own.
    using factories = await factoryCache.open(workspace.settings.stateDir);
    const site = { settings: workspace.settings, machine, factories, signal: call.signal };
    const packages = await installPackages(request.packages.lists, site, (tookMs) => (queuedMs += tookMs));

    // Wait for a turn, then fix the files that the call starts from. A cancelled wait is reported with its length.
    using turn = await queue.enter(call.signal);
    queuedMs += turn.waitedMs;
    if (turn.wasCancelled) throw refuseCancelled();
    await workspace.recoverCommit(call.signal);
    const snapshot = target.snapshot();
    body = await findBody(request.tool, snapshot.open(), request.permissions.readPaths);

    // Choose the backend, the interpreter and the staging.
    plan = await planCell(request.permissions, { workspace, snapshot, env: call.env, packages }, machine, factories);

    // Run the job. From here on a failure is a value, since the output and the changes are reported with it.
    using proxy = plan.openProxy?.();
    await using finished = await runInCell(pool, plan, snapshot, { ...toJob(request, body, call), proxy });
    const outcome = await readOutcome(finished, request, plan.unenforced);
    if (outcome.error) factories.stages.noteFailure(outcome.error.message, finished.run.failure?.errno);

    // Collect what it wrote, check that, and commit it to the directory or the draft.
    const facts = { start, queuedMs, body, plan, display, packages: request.packages, finished, outcome };
    const landing = await landChanges(readDeadCell(finished.setup, call.stdin), {
      request,
      call,
      snapshot,
      target,
      facts,
    });
    return finishCall({ ...facts, landing }, workspace);
  } catch (error) {
    return finishCall({ start, queuedMs, body, plan, display, outcome: { error: toToolError(error) } }, workspace);
  }
}
