import fs from 'node:fs/promises';
import { resolve } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import { paintFor } from '../../base/colour.js';
import { escapeLine, escapeText } from '../../base/escape.js';
import type { Verdict } from '../../gate/index.js';
import { explainFileError } from '../../skills/read-file.js';
import { readDuration } from '../../skills/settings.js';
import { EXIT, refuseUsage } from '../exit-status.js';
import { listExamples } from '../help.js';
import { noteFlags } from '../hints.js';
import { untilInterrupted } from '../interrupt.js';
import { print, printJson, printProblem } from '../print.js';
import { addWithOption } from '../reach-options.js';
import { withSandbox } from '../session.js';

const STATUSES = { pass: EXIT.success, fail: EXIT.failure, unable_to_evaluate: EXIT.unable };
const COLOURS = {
  pass: 'green',
  fail: 'red',
  unable_to_evaluate: 'yellow',
  error: 'red',
  warning: 'yellow',
  info: 'dim',
} as const;

interface Layer {
  language: string;
  path: string;
}

interface Options {
  json?: boolean;
  layer?: Layer[];
  timeout?: number;
  python?: string;
  with?: string[];
  recordDir?: string;
}

export function addTestCommand(program: Command): void {
  const command = program
    .command('test')
    .description("run a project's tests in the sandbox, with no network, and give the verdict")
    .argument('<dir>', "the project's directory, which is left as it is")
    .argument('[files...]', 'test files or folders, relative to the directory (default: all that are found)')
    .option('--layer <language=path>', 'a folder of installed dependencies; may be repeated', addLayer);
  addWithOption(command)
    .option('--timeout <seconds>', 'the time that all tests may take (default: 300)', parseTimeout)
    .option('--python <path>', "the Python to use, such as a virtualenv's")
    .option('--record-dir <dir>', 'where to save the promotion record')
    .option('--json', 'print the verdict as JSON')
    .addHelpText('after', listExamples('test ./my-skill', 'test . tests/test_api.py --layer python=./deps --json'))
    .action(test);
}

async function test(dir: string, files: string[], given: Options): Promise<void> {
  const { json, layer, timeout, python, recordDir } = given;
  const stats = await fs.stat(dir).catch((error: unknown) => {
    throw explainFileError(dir, error);
  });
  if (!stats.isDirectory()) throw refuseUsage(`"${dir}" is a file. Give the project first: inline-tool test DIR FILE`);
  const { runTests } = await import('../../gate/index.js');
  const options = {
    files: files.length > 0 ? files : undefined,
    layers: layer,
    timeoutMs: timeout,
    recordDir: recordDir && resolve(recordDir),
  };
  const verdict = await untilInterrupted((signal) =>
    withSandbox({ dir, python, with: given.with }, { spares: 0 }, (executor, context) =>
      runTests(executor, context, { ...options, signal }),
    ),
  );
  process.exitCode = STATUSES[verdict.status];
  if (json) printJson(verdict);
  else show(verdict);
}

function show({ status, summary, findings }: Verdict): void {
  const paint = paintFor(process.stdout);
  for (const { severity, description, evidence } of findings) {
    if (description === summary && !evidence) continue;
    print(`${paint(COLOURS[severity], `${severity}:`)} ${escapeLine(description)}`);
    if (evidence) print(`${escapeText(evidence).replace(/^(?=.)/gm, '    ')}\n`);
  }
  print(`${paint(COLOURS[status], `${status}:`)} ${escapeLine(summary)}`);
  for (const note of noteFlags(findings.map(({ description }) => description))) printProblem('hint', note);
}

function addLayer(text: string, layers: Layer[] = []): Layer[] {
  const [, language, path] = /^(\w+)=(.+)$/s.exec(text) ?? [];
  if (!language || !path) throw new InvalidArgumentError('Give a language and a folder, as in python=./deps.');
  return [...layers, { language, path: resolve(path) }];
}

function parseTimeout(text: string): number {
  const timeoutMs = readDuration(text);
  if (timeoutMs === undefined) throw new InvalidArgumentError('Give a number of seconds above zero.');
  return timeoutMs;
}
