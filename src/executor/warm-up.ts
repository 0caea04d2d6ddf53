import { writerHelper } from '../workspace/commit/writer-helper.js';
import type { Target } from '../workspace/target.js';
import type { ExecutorState } from './call.js';
import { decidePermissions } from './permissions.js';
import { planCell } from './plan.js';
import { acceptTool } from './request.js';

/** Goes as far as a call would without a job, and leaves the cell waiting in the pool. */
export async function warmUp(executor: ExecutorState, given: unknown, target: Target): Promise<void> {
  const { workspace } = target;
  const permissions = decidePermissions(acceptTool(given), workspace.settings, executor.settings.limits);
  using factories = await executor.factoryCache.open(workspace.settings.stateDir);
  if (!permissions.withheld.writes) writerHelper.start(workspace.settings.sandboxDir);
  const place = { workspace, snapshot: target.snapshot() };
  const { spec, source } = await planCell(permissions, place, executor.machine, factories);
  await executor.pool.warm(spec, source);
}
