import { writerHelper } from '../workspace/commit/writer-helper.js';
import type { Target } from '../workspace/target.js';
import type { ExecutorState } from './call.js';
import { installPackages } from './install-packages.js';
import { listPackages } from './package-list.js';
import { decidePermissions } from './permissions.js';
import { planCell } from './plan.js';
import { acceptTool } from './request.js';
import { peekAtScript } from './tool-body.js';

/** Goes as far as a call would without a job, and leaves the cell waiting in the pool. */
export async function warmUp(executor: ExecutorState, given: unknown, target: Target): Promise<void> {
  const { workspace } = target;
  const [tool, { settings }, { machine }] = [acceptTool(given), workspace, executor];
  const permissions = decidePermissions(tool, settings, executor.settings.limits);
  const source = tool.code ?? (await peekAtScript(tool, target, permissions.readPaths));
  const { lists } = await listPackages(tool, source, settings);
  using factories = await executor.factoryCache.open(workspace.settings.stateDir);
  if (!permissions.withheld.writes) writerHelper.start(workspace.settings.sandboxDir);
  const packages = await installPackages(lists, { settings, machine, factories });
  const plan = await planCell(permissions, { workspace, snapshot: target.snapshot(), packages }, machine, factories);
  await executor.pool.warm(plan.spec, plan.source);
}
