import fs from 'node:fs';
import type { Command } from 'commander';
import type { CallOptions, InlineTool, InlineToolExecutor, SkillContext, ToolResult } from '../../index.js';
import { languageOf } from '../../tool/inline-tool.js';
import { EXIT, refuseUsage } from '../exit-status.js';
import { keepOutOfHome, listRoots } from '../find-skills.js';
import { listExamples } from '../help.js';
import { untilInterrupted } from '../interrupt.js';
import { pickTool } from '../pick-tool.js';
import { printJson } from '../print.js';
import { readInput, readStdin } from '../read-input.js';
import { Relay } from '../relay.js';
import { addGrantOptions, type GrantOptions, withSandbox } from '../session.js';
import { showResult } from '../show-result.js';

interface RunOptions extends GrantOptions {
  input?: string;
  stdin?: boolean;
  dryRun?: boolean;
  json?: boolean;
}

export function addRunCommand(program: Command): void {
  const command = program
    .command('run')
    .description('run one tool; show its output as it comes, then its changes')
    .usage('[options] <file | skill [tool]> [-- args...]')
    .argument('<target>', "a script, a skill's folder, or a skill's YAML or JSON file")
    .argument('[tool]', "which of the skill's tools; not needed if it has only one")
    .allowExcessArguments()
    .option('--input <json>', "the tool's input, or @FILE to read it from a file")
    .option('--dir <dir>', 'the directory that the tool works in', '.');
  addGrantOptions(command)
    .option('--dry-run', 'let the tool write, show the diff, and keep nothing')
    .option('--stdin', 'read standard input to its end, even from a terminal or a socket')
    .option('--json', 'print only the result, as JSON')
    .addHelpText(
      'after',
      listExamples(
        'run report.py --dry-run',
        'run report.py --write -- --month 2024-03',
        `run text-tools.yaml word_count --input '{"text": "one two"}' --json`,
        'run ./csv-profiler profile --dir ./data --write -- sales.csv',
        'run ./search --install --allow-host api.example.com --secret API_KEY=api.example.com',
      ),
    )
    .action(() => run(command.args, command.opts<RunOptions>()));
}

async function run(operands: string[], options: RunOptions): Promise<void> {
  const { path, name, args } = splitOperands(operands);
  const tool = await keepOutOfHome(await pickTool(path, name));
  // With an empty object, a schema names each field that is missing.
  const input = options.input === undefined ? tool.inputSchema && {} : await readInput(options.input);
  const { dir, dryRun, json } = options;
  const dry = dryRun && { writable: true, sandboxDir: fs.existsSync(dir) ? dir : undefined };
  const usualKind = ['javascript', 'typescript'].includes(languageOf(tool)) ? 'node' : 'python';
  const relay = new Relay();

  const result = await untilInterrupted(async (signal) => {
    const call = {
      input,
      args,
      signal,
      stdin: await readStdin(options.stdin ?? false, signal),
      onOutput: json ? undefined : relay.write,
    };
    return withSandbox(options, { spares: 0, usualKind, readPaths: listRoots([tool]), ...dry }, (executor, context) =>
      dryRun ? runDry(executor, tool, context, call) : executor.execute(tool, context, call),
    );
  });
  if (json) printJson(result);
  else showResult(result, dir, relay);
  const isUnable = result.error?.code === 'unavailable' || result.error?.code === 'internal';
  process.exitCode = result.success ? EXIT.success : isUnable ? EXIT.unable : EXIT.failure;
}

/** Commander drops the "--", which alone tells a tool's name from its first argument. */
function splitOperands(operands: string[]): { path: string; name?: string; args: string[] } {
  const mark = process.argv.indexOf('--', 2);
  const args = mark < 0 ? [] : process.argv.slice(mark + 1);
  const [path, name, extra] = operands.slice(0, Math.max(0, operands.length - args.length));
  if (path === undefined) throw refuseUsage('Name the script or the skill before "--".');
  if (extra !== undefined) throw refuseUsage(`"${extra}" is one word too many. A tool's own arguments go after "--".`);
  return { path, name, args };
}

async function runDry(
  executor: InlineToolExecutor,
  tool: InlineTool,
  context: SkillContext,
  call: CallOptions,
): Promise<ToolResult & { diff: string }> {
  // Closing the context discards the draft.
  const draft = await context.draft();
  const result = await executor.execute(tool, draft, call);
  return { ...result, committed: false, diff: await draft.diff() };
}
