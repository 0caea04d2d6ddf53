import { type ToolError, toToolError } from '../../base/errors.js';
import type { FinishedJob } from '../../cell/run-in-cell.js';
import type { Guarantee } from '../../sandbox/backend.js';
import { checkJson } from '../../tool/json-value.js';
import { applySchema } from '../../tool/schema.js';
import type { CallRequest } from '../request.js';
import { explainRun } from './explain-run.js';

/** How a tool's code ended: with a value or with an error. */
export interface Outcome {
  exitCode?: number | null;
  value?: unknown;
  error?: ToolError;
}

/** Words a run that failed as an error, and checks the value of one that did not. */
export async function readOutcome(
  { run, setup }: Pick<FinishedJob, 'run' | 'setup'>,
  { tool: { outputSchema, root }, permissions, packages }: CallRequest,
  unenforced: Guarantee[],
): Promise<Outcome> {
  const { exitCode, error } = explainRun(run, { ...setup, permissions, packages, root, unenforced });
  if (error) return { exitCode, error };
  try {
    const value = run.value ?? null;
    checkJson(value, 'value');
    if (outputSchema === undefined) return { exitCode, value };
    return { exitCode, value: (await applySchema(outputSchema, value, 'value')) ?? null };
  } catch (problem) {
    return { exitCode, error: toToolError(problem) };
  }
}
