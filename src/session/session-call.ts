import { refuseCancelled } from '../base/abort.js';
import { toToolError } from '../base/errors.js';
import { finishCall } from '../executor/finish-call.js';
import { landChanges, type Writes } from '../executor/land-changes.js';
import type { CallSettings } from '../executor/options.js';
import { readOutcome } from '../executor/outcome/outcome.js';
import { acceptRequest, toJob } from '../executor/request.js';
import type { ToolResult } from '../executor/result.js';
import { findBody } from '../executor/tool-body.js';
import { LANGUAGES } from '../languages/languages.js';
import { type InlineTool, languageOf } from '../tool/inline-tool.js';
import type { CallStart } from '../workspace/invocation.js';
import type { CellHolder } from './cell-holder.js';
import type { RunnerName } from './keeper.js';
import { runTurn } from './run-turn.js';
import type { Verdict } from './variables.js';

/** One call in a session's cell, whose turn it is. Like `runCall`, it never rejects. */
export async function runSessionCall(
  holder: CellHolder,
  tool: InlineTool,
  call: CallSettings,
  start: CallStart,
): Promise<ToolResult> {
  const { executor, target, limits, variables } = holder;
  const { workspace } = target;
  const runner = findRunner(tool);
  const verdicts: Verdict[] = [];
  const known = { start, queuedMs: start.elapsedMs(), display: call.display };
  let result: ToolResult;
  try {
    const request = await acceptRequest(tool, target, limits, call);
    using turn = await executor.queue.enter(call.signal);
    known.queuedMs += turn.waitedMs;
    if (turn.wasCancelled) throw refuseCancelled();
    await workspace.recoverCommit(call.signal);
    const snapshot = target.snapshot();
    const body = await findBody(request.tool, snapshot.open(), request.permissions.readPaths);

    // Bring the session's view up to date, and have the interpreter up.
    const { host, interpreter, wasWarm } = await holder.prepare(runner, snapshot, call.signal);
    const { plan, cell } = host;
    verdicts.push(variables.checkBefore(runner, interpreter), { state: 'kept', notices: holder.takeNotices() });

    // Run the job, and bring back an interpreter that it ended.
    const [number, job] = [holder.countCall(), { ...toJob(request, body, call), env: call.env, proxy: host.proxy }];
    const run = await runTurn(host, interpreter, job, number);
    using deferral = host.processes.deferBreaches();
    await host.rouse(runner).catch(() => undefined);
    const after = host.isDead ? undefined : variables.checkAfter(runner, interpreter, number);
    const finished = { run, setup: cell.setup, wasWarm };
    const outcome = await readOutcome(finished, request, plan.unenforced);
    const facts = { ...known, body, plan, packages: request.packages, finished, outcome };

    // Land private copies of what it wrote, and take the rest back.
    const { spec, layout } = cell.setup;
    const writes: Writes = {
      spec,
      layout,
      collect: () => host.collect(snapshot, job.limits.maxWriteBytes),
      exceeds: async (bytes, maxBytes) => bytes > maxBytes || (bytes > 0 && (await host.scratch.isOverLimit(bytes))),
    };
    const landing = await landChanges(writes, { request, call, snapshot, target, facts });
    const isCleared = await holder.settle(host, run.stoppedBy);
    verdicts.push(holder.cell === host && after ? after : variables.take(runner));
    verdicts.push({ state: 'kept', notices: holder.takeNotices() });
    result = finishCall({ ...facts, landing }, workspace);
    const limit = landing.error?.limit ?? result.error?.limit;
    if (limit && isCleared) host.processes.noteCleared(limit, 'call');
  } catch (error) {
    verdicts.push(holder.peek(runner));
    result = finishCall({ ...known, outcome: { error: toToolError(error) } }, workspace);
  }
  return addVerdicts(result, verdicts);
}

export function findRunner(tool: InlineTool): RunnerName {
  return LANGUAGES[languageOf(tool)].runner as RunnerName;
}

/** The worst state counts. */
export function addVerdicts(result: ToolResult, verdicts: Verdict[]): ToolResult {
  const states = [result, ...verdicts].map(({ state }) => state);
  const state = (['lost', 'restored'] as const).find((worst) => states.includes(worst)) ?? 'kept';
  return {
    ...result,
    state,
    notices: [...new Set([...verdicts.flatMap(({ notices }) => notices), ...result.notices])],
  };
}
