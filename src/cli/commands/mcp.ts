import type { Command } from 'commander';
import { escapeLine } from '../../base/escape.js';
import { serveSkills } from '../../mcp/serve.js';
import type { Skill } from '../../skills/index.js';
import { ownsFolder } from '../../toolset/skills/skill-files.js';
import { refuseUsage } from '../exit-status.js';
import { findSkills, keepOutOfHome, listRoots } from '../find-skills.js';
import { listExamples } from '../help.js';
import { untilInterrupted } from '../interrupt.js';
import { printNote, printProblem } from '../print.js';
import { addGrantOptions, type GrantOptions, withSandbox } from '../session.js';
import { count } from '../show-changes.js';
import { readVersion } from '../version.js';

export function addMcpCommand(program: Command): void {
  const command = program
    .command('mcp')
    .description('serve skills to an MCP client over stdio')
    .argument('[skills...]', 'skills, or folders of skills')
    // A client starts its servers wherever it likes, often in "/" or the home folder.
    .requiredOption('--dir <dir>', 'the directory that the tools work in');
  addGrantOptions(command)
    .option('--run-code', 'add the tool run_code, which runs code that the model writes')
    .option('--session', "keep code's variables and processes between calls, and show its tables and plots")
    .addHelpText(
      'after',
      listExamples(
        'mcp ./skills --dir ./work --write',
        'mcp --dir ./data --run-code --session --python .venv/bin/python',
      ),
    )
    .action(serve);
}

/** Standard output is the protocol's, so all else goes to standard error. */
async function serve(paths: string[], options: GrantOptions & { runCode?: boolean; session?: boolean }): Promise<void> {
  const skills = await loadAll(paths);
  if (skills.length === 0 && !options.runCode)
    throw refuseUsage('There is nothing to serve. Name a skill that loads, or add --run-code.');
  const tools = skills.flatMap((skill) => skill.tools);
  for (const { name = '', capabilities, dependencies } of tools) {
    if (capabilities?.writes && !options.write)
      printProblem('warning', `The tool "${name}" will be denied without --write.`);
    if (capabilities?.network && !options.network && !options.allowHost)
      printProblem('warning', `The tool "${name}" will be denied without --network or --allow-host.`);
    if (dependencies && !options.install && !options.with)
      printProblem('warning', `The tool "${name}" will not get its packages without --install.`);
  }
  // A session's cell is given what it may read as it starts.
  const forSession = options.session ? skills.filter(ownsFolder).map(({ root }) => root) : [];
  await untilInterrupted((signal) =>
    withSandbox(
      options,
      { readPaths: [...new Set([...listRoots(tools), ...forSession])] },
      async (executor, context) => {
        const place = options.session ? await executor.openSession(context) : context;
        return serveSkills({
          ...{ executor, context: place, skills, signal, runCode: options.runCode, version: readVersion() },
          onReady: (served) =>
            printNote(`Serving ${count(served, 'tool')} over stdio, in ${escapeLine(context.sandboxDir)}.`),
          onError: (error) => printProblem('error', error.message),
        });
      },
    ),
  );
}

async function loadAll(paths: string[]): Promise<Skill[]> {
  const skills = new Map<string, Skill>();
  for (const path of paths) {
    const found = await findSkills(path);
    for (const { message } of found.problems) printProblem('error', message);
    for (const skill of found.skills) {
      for (const warning of skill.warnings) printProblem('warning', warning);
      skills.set(`${skill.sha256} ${skill.root}`, {
        ...skill,
        tools: await Promise.all(skill.tools.map(keepOutOfHome)),
      });
    }
  }
  return [...skills.values()];
}
