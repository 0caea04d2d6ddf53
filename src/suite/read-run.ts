import { formatPath } from '../base/parse-options.js';
import { MIB, readTextFile, refuseFile } from '../skills/read-file.js';
import { messageOf } from './excerpt.js';
import { type Run, RUN_VERSION } from './run.js';
import { runSchema } from './run-schema.js';

export const MAX_RECORD_BYTES = 256 * MIB;

/** Reads a run's record, also as a shell or an editor has saved it again. */
export async function readRun(file: string): Promise<Run> {
  const { text } = await readTextFile(file, MAX_RECORD_BYTES);
  let data: unknown;
  try {
    data = JSON.parse(text);
  } catch (error) {
    throw refuseFile(
      file,
      `This run record is not whole JSON (${messageOf(error)}). Restore it, or run the suite again.`,
    );
  }
  const problem = findRunProblem(data);
  if (problem) throw refuseFile(file, problem);
  return runSchema.parse(data);
}

export function findRunProblem(data: unknown): string | undefined {
  const version = (data as { version?: unknown } | null | undefined)?.version;
  if (typeof version === 'number' && version > RUN_VERSION) {
    return `This run record is of version ${version}, newer than version ${RUN_VERSION}, which this release reads. Upgrade inline-tool-executor.`;
  }
  const issue = runSchema.safeParse(data).error?.issues[0];
  return issue && `This is not a run record (${formatPath('run', issue.path)}: ${issue.message}).`;
}
