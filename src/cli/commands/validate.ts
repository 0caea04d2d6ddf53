import type { Command } from 'commander';
import { paintFor } from '../../base/colour.js';
import { escapeLine } from '../../base/escape.js';
import { type InlineTool, InlineToolError } from '../../index.js';
import type { Skill } from '../../skills/index.js';
import { PACKAGE_KINDS } from '../../tool/dependencies.js';
import { EXIT } from '../exit-status.js';
import { findSkills } from '../find-skills.js';
import { listExamples } from '../help.js';
import { print, printJson, printProblem } from '../print.js';
import { count } from '../show-changes.js';

const KIND_NAMES = { python: 'Python', node: 'Node' };

export function addValidateCommand(program: Command): void {
  program
    .command('validate')
    .description('check a skill, or a folder of skills, without running any of it')
    .argument('<path>', "a skill's folder, its YAML or JSON file, or a folder of skills")
    .option('--json', 'print the skills and the problems as JSON')
    .addHelpText('after', listExamples('validate ./csv-profiler', 'validate ./skills --json'))
    .action(validate);
}

async function validate(path: string, { json }: { json?: boolean }): Promise<void> {
  const { skills, problems } = await findSkills(path).catch((error: unknown) => {
    // A path that is not there is a wrong call. A skill that is wrong is this command's answer.
    if (!(error instanceof InlineToolError) || error.code !== 'invalid-file') throw error;
    return { skills: [], problems: [{ path, message: error.message }] };
  });
  process.exitCode = problems.length > 0 ? EXIT.failure : EXIT.success;
  if (json) return printJson({ success: problems.length === 0, skills, problems });
  skills.forEach(showSkill);
  for (const { message } of problems) printProblem('error', message);
  const warnings = skills.flatMap((skill) => skill.warnings).length;
  print(`${count(skills.length, 'valid skill')}, ${count(warnings, 'warning')}, ${count(problems.length, 'error')}`);
}

function showSkill({ name, tools, warnings }: Skill): void {
  const paint = paintFor(process.stdout);
  print(`${paint('bold', escapeLine(name))}: ${count(tools.length, 'tool')}`);
  for (const tool of tools)
    print(`  ${escapeLine(tool.name ?? '')} ${paint('dim', escapeLine(`(${listFacts(tool).join(', ')})`))}`);
  for (const line of listPackages(tools)) print(`  ${escapeLine(line)}`);
  for (const warning of warnings) printProblem('warning', warning);
}

/** One line for each distinct list, since most tools of a skill share theirs. */
function listPackages(tools: InlineTool[]): string[] {
  return PACKAGE_KINDS.flatMap((kind) => {
    const askers = new Map<string, string[]>();
    for (const { name = '', dependencies } of tools) {
      const list = dependencies?.[kind]?.map((each) => JSON.stringify(each)).join(', ');
      if (list) askers.set(list, [...(askers.get(list) ?? []), name]);
    }
    return [...askers].map(([list, names]) => `${KIND_NAMES[kind]} packages for ${names.join(', ')}: ${list}`);
  });
}

function listFacts({ script, language = 'python', capabilities = {}, limits }: InlineTool): string[] {
  const wishes = Object.entries(capabilities).map(([name, isNeeded]) => `${isNeeded ? 'needs' : 'no'} ${name}`);
  return [script ?? language, ...wishes, ...(limits?.timeoutMs ? [`at most ${limits.timeoutMs / 1000} s`] : [])];
}
