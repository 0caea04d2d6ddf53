import fs from 'node:fs';
import { dirname } from 'node:path';
import { deriveRlimits, DISPLAY_CAPS, type RunnerJob } from '../../languages/language.js';
import { LANGUAGES } from '../../languages/languages.js';
import type { CellSetup } from '../cell-setup.js';
import { toCellPath } from '../cell-spec.js';
import type { Job } from './job.js';

/** Puts a job's code, input and stdin where its cell can read them. Returns the line that sets the runner going. */
export function writeJob(job: Job, setup: CellSetup): string {
  const { body } = job;
  const language = LANGUAGES[job.language];
  const forRunner = describeJob(job, setup, language.codeFile);
  const files = {
    'input.json': job.inputJson,
    ...(body.code !== undefined && { [language.codeFile]: body.code }),
    ...(body.cleaned && { [language.codeFile]: body.cleaned }),
    ...language.prepare?.(forRunner),
  };
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(`${setup.folder}/job/${name}`, text);
  if (job.stdin.length > 0) fs.writeFileSync(`${setup.folder}/stdin`, job.stdin);
  return JSON.stringify(forRunner);
}

/** `codeFile` is the name of its code in the job folder. */
export function describeJob(job: Job, setup: CellSetup, codeFile: string): RunnerJob {
  const { spec, backend, layout } = setup;
  const { body } = job;
  const { workingDir } = layout;
  const [root, script] = [body.root, body.script].map((path) => path && toCellPath(path, spec, layout));
  return {
    file: script ?? `${layout.job}/${codeFile}`,
    cleanedFile: body.cleaned && `${layout.job}/${codeFile}`,
    isScript: script !== undefined,
    entry: job.entry,
    args: job.args,
    env: { ...job.env, PWD: workingDir, ...listJobVariables(job, setup) },
    inputFile: `${layout.job}/input.json`,
    workingDir,
    importDirs: [...new Set([script && dirname(script), root, workingDir])].filter((each) => each !== undefined),
    functions: Object.keys(job.functions),
    facilities: backend.facilities,
    display: job.display ? DISPLAY_CAPS : undefined,
    ...deriveRlimits(job.limits),
  };
}

/** Python's packages come only with the job, since entering them can run their code, and a spare must have run none. */
export function listJobVariables({ body: { root } }: Job, { spec, layout }: CellSetup): Record<string, string> {
  const { python } = spec.packages;
  return {
    ...(root && { SKILL_DIR: toCellPath(root, spec, layout) }),
    ...(python && { INLINE_TOOL_PYTHON_PACKAGES: python }),
  };
}
