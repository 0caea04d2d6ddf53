import fs from 'node:fs';
import { dirname } from 'node:path';
import { deriveBackstops, type Job } from '../../languages/language.js';
import { type Blueprint, toCellPath } from '../blueprint.js';
import type { Cell } from '../cell/cell.js';
import { splitEnvironment } from '../environment.js';
import type { CallSettings } from '../options.js';
import type { Program } from '../program.js';

/** One call, checked and planned. */
export interface Work {
  blueprint: Blueprint;
  program: Program;
  entry?: string;
  inputJson: string;
  call: CallSettings;
}

/** Puts a call's code, input and stdin where its cell can read them. Returns the line that sets the cell going. */
export function writeJob({ folder, layout }: Cell, { blueprint, program, entry, inputJson, call }: Work): string {
  const { language, sandboxDir, backend, limits } = blueprint;
  const { workingDir } = layout;
  const [root, script] = [program.root, program.script].map((path) => path && toCellPath(path, sandboxDir, workingDir));
  const job: Job = {
    file: script ?? `${layout.job}/${language.codeFile}`,
    isScript: script !== undefined,
    entry,
    args: call.args,
    env: { ...splitEnvironment({}, call.env).withJob, PWD: workingDir, ...(root && { SKILL_DIR: root }) },
    inputFile: `${layout.job}/input.json`,
    workingDir,
    importDirs: [...new Set([script && dirname(script), root, workingDir])].filter((each) => each !== undefined),
    functions: Object.keys(call.functions),
    facilities: backend.facilities,
    ...deriveBackstops(limits),
  };
  const files = {
    'input.json': inputJson,
    ...(program.code !== undefined && { [language.codeFile]: program.code }),
    ...language.prepare?.(job),
  };
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(`${folder}/job/${name}`, text);
  if (call.stdin.length > 0) fs.writeFileSync(`${folder}/stdin`, call.stdin);
  return JSON.stringify(job);
}
