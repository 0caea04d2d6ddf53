import { isShortage, type ToolError, toToolError } from '../base/errors.js';
import type { Cell } from '../cell/cell.js';
import { SkillContext } from '../workspace/context.js';
import { type Target, targets } from '../workspace/target.js';
import type { Factories } from './factories.js';
import type { Machine } from './machine.js';
import { decidePermissions } from './permissions.js';
import { planCell } from './plan.js';

/** Starts Python and its runner as a call would, in an empty sandbox, and returns what stopped it. It joins no queue. */
export async function tryPython(machine: Machine, factories: Factories): Promise<ToolError | undefined> {
  let context: SkillContext | undefined;
  let cell: Cell | undefined;
  try {
    context = await SkillContext.open();
    const { workspace } = targets.get(context) as Target;
    const snapshot = workspace.snapshot();
    const permissions = decidePermissions({}, workspace.settings, machine.settings.limits);
    const { spec, source } = await planCell(permissions, { workspace, snapshot }, machine, factories);
    cell = await factories.cells.start(spec, source, snapshot);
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
