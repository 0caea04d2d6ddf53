import { isShortage, type ToolError, toToolError } from '../tool/errors.js';
import { SkillContext } from '../workspace/context.js';
import { type Target, targets } from '../workspace/target.js';
import { drawBlueprint } from './blueprint.js';
import { Cell } from './cell/cell.js';
import type { Depot } from './depot.js';
import { parseCallOptions } from './options.js';
import { planCall } from './plan.js';
import type { Services } from './services.js';

/** Starts Python and its runner as a call would, in an empty sandbox, and returns what stopped it. It joins no queue. */
export async function tryPython(services: Services, depot: Depot): Promise<ToolError | undefined> {
  let context: SkillContext | undefined;
  let cell: Cell | undefined;
  try {
    context = await SkillContext.open();
    const target = targets.get(context) as Target;
    const site = { depot, workspace: target.workspace, base: target.snapshot() };
    const plan = planCall({}, site.workspace.settings, services.settings.limits, parseCallOptions({}));
    cell = await Cell.start(await drawBlueprint(services, site, plan, {}), site.base);
    await cell.ready;
    return undefined;
  } catch (error) {
    if (isShortage(error)) throw error;
    return toToolError(error);
  } finally {
    await cell?.dispose();
    await context?.close();
  }
}
