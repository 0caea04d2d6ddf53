import { Command, CommanderError } from 'commander';
import { Refusal } from '../base/errors.js';
import { escapeText } from '../base/escape.js';
import { InlineToolError } from '../index.js';
import { EXIT, statusOfError } from './exit-status.js';
import { listExamples } from './help.js';
import { noteFlags, wordHint } from './hints.js';
import { printJson, printProblem } from './print.js';
import { readVersion } from './version.js';

/** Commands that are added with `program.command()` inherit these settings. */
export function createProgram(): Command {
  const examples = listExamples(
    'run report.py --write --dry-run',
    'run ./csv-profiler profile --write -- sales.csv',
    'mcp ./skills --dir ./work --write',
    'doctor',
  );
  return new Command('inline-tool')
    .description("Runs a skill's Python, JavaScript, TypeScript or Bash in a sandbox.")
    .version(readVersion())
    .exitOverride()
    .configureOutput({ outputError: (text, write) => write(escapeText(text)) })
    .showHelpAfterError('Add --help for the options and some examples.')
    .addHelpText('after', `${examples}\n\n${STATUSES}`);
}

/** Turns whatever a command throws into a message and an exit status. With `--json`, stdout gets it as JSON too. */
export async function runProgram(program: Command): Promise<void> {
  // A reader that has seen enough, such as `head`, is no reason to leave a call half done.
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code !== 'EPIPE' && error.code !== 'EIO') throw error;
    });
  }
  try {
    await program.parseAsync();
  } catch (error) {
    const isUsage = error instanceof CommanderError;
    if (isUsage && error.exitCode === 0) return;
    process.exitCode = isUsage ? EXIT.usage : statusOfError(error);
    const message = (error instanceof Error ? error.message : String(error)).replace(/^error: /, '');
    if (!isUsage) showThrown(error, message);
    const code = isUsage ? 'invalid-option' : error instanceof InlineToolError ? error.code : 'internal';
    if (wantsJson()) printJson({ success: false, error: { code, message } });
  }
}

function showThrown(error: unknown, message: string): void {
  const detail = error instanceof Refusal ? error.detail : undefined;
  printProblem('error', detail?.message ?? message);
  const paths = (error instanceof InlineToolError && error.paths) || [];
  const words = paths.reduce((text, path) => text.replace(path, ''), message);
  for (const hint of detail ? [wordHint(detail)] : noteFlags([words])) if (hint) printProblem('hint', hint);
}

const STATUSES = `Exit status:
  0  success
  1  the tool or a test failed
  2  a wrong call
  3  it could not be judged or run`;

function wantsJson(): boolean {
  return process.argv.find((word) => word === '--json' || word === '--') === '--json';
}
