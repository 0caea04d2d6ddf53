import fs from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import type { Command } from 'commander';
import { listSome } from '../../base/clip-text.js';
import { paintFor } from '../../base/colour.js';
import { escapeLine } from '../../base/escape.js';
import type { Skill } from '../../skills/index.js';
import type { Run } from '../../suite/index.js';
import {
  type AdapterOptions,
  addAdapterOptions,
  findAttemptTimeoutMs,
  listGivenFlags,
  parseCount,
  parseSeconds,
  takeAgentCommand,
  withAdapter,
} from '../adapter-options.js';
import { EXIT, refuseUsage } from '../exit-status.js';
import { listExamples } from '../help.js';
import { untilInterrupted } from '../interrupt.js';
import { print, printJson, printNote, printProblem } from '../print.js';

interface Options extends AdapterOptions {
  repeats?: number;
  store: string;
  junit?: string;
  html?: string;
  json?: true;
  redis?: string;
  /** In milliseconds. */
  wait?: number;
}

export function addSuiteCommand(program: Command): void {
  const examples = listExamples(
    'suite skill.suite.yaml --junit junit.xml --html report.html',
    'suite skill.suite.yaml --repeats 20 --model my-model -- my-agent --skill {skill} {prompt}',
    'suite skill.suite.yaml --redis redis://queue.internal:6379',
  );
  const command = program
    .command('suite')
    .description('measure a skill by running each case of a suite many times')
    .usage('[options] <file> [-- <agent...>]')
    .argument('<file>', 'a suite file')
    .argument('[agent...]', "an agent's command, which is not sandboxed; without one, tools run in the sandbox")
    .option('--repeats <n>', "attempts for each case (default: the suite's, or 5)", parseCount)
    .option('--junit <file>', 'write a JUnit XML report')
    .option('--html <file>', 'write a self-contained HTML report')
    .option('--json', "print the run's record in place of the table")
    .option('--store <dir>', 'where records are kept', '.assay/runs')
    .option('--redis <url>', 'send the attempts to workers')
    .option('--wait <seconds>', 'how long to wait for a worker (default: 15)', parseSeconds);
  addAdapterOptions(command).addHelpText('after', examples).action(measure);
}

async function measure(file: string, words: string[], options: Options): Promise<void> {
  const { loadSuite, runSuite, RunStore } = await import('../../suite/index.js');
  const { startProgressBar } = await import('../../suite/reports/progress-bar.js');
  const agent = takeAgentCommand(words);
  if (options.junit && options.html && resolve(options.junit) === resolve(options.html)) {
    throw refuseUsage('--junit and --html name the same file. Give each report its own.');
  }
  const suite = await loadSuite(file);
  for (const warning of suite.skill.warnings) printProblem('warning', warning);
  const { repeats = suite.repeats, redis: redisUrl, concurrency, wait: waitMs } = options;
  const ignored = [...listGivenFlags(options), ...(agent.length > 0 ? ["the agent's command"] : [])];
  if (redisUrl !== undefined && ignored.length > 0) {
    printProblem('warning', `Workers choose their own adapter and limits, so this is ignored: ${ignored.join(', ')}.`);
  }
  if (redisUrl !== undefined) await warnOfWithheld(suite.skill);

  const timeoutMs = redisUrl === undefined ? findAttemptTimeoutMs(agent, options) : undefined;

  await withAdapter(agent, options, async (adapter) => {
    // A run can take long and cost money, so a place that cannot be written is found out first.
    for (const report of [options.junit, options.html]) if (report !== undefined) await prepareFile(report);
    const store = await RunStore.open(options.store);
    await prepareFile(join(options.store, 'run.json'));
    await untilInterrupted(async (signal) => {
      const bar = startProgressBar(process.stderr, repeats * suite.cases.length);
      const settings = { repeats, concurrency, redisUrl, waitMs, timeoutMs, signal, onProgress: bar.update };
      const run = await runSuite(suite, adapter, settings).finally(bar.end);
      process.exitCode = { pass: EXIT.success, fail: EXIT.failure, unknown: EXIT.unable }[run.verdict];
      try {
        await report(run, options);
      } finally {
        printNote(`Saved ${escapeLine(join(options.store, basename(await store.save(run))))}`);
      }
    });
  });
}

async function warnOfWithheld(skill: Skill): Promise<void> {
  const { quote } = await import('../../suite/excerpt.js');
  const { readSkillFolder } = await import('../../suite/files/skill-folder.js');
  const { withheld } = await readSkillFolder(skill);
  if (withheld.length === 0) return;
  const problem = `Workers do not get these from the skill's folder: ${listSome(withheld.map(quote))}`;
  printProblem('warning', `${problem}. A tool that needs one works only without --redis.`);
}

async function prepareFile(file: string): Promise<void> {
  try {
    await fs.mkdir(dirname(file), { recursive: true });
    const stats = await fs.stat(file).catch(() => undefined);
    if (stats?.isDirectory() || !file) throw new Error('it is a folder');
    await fs.access(stats ? file : dirname(file), fs.constants.W_OK);
  } catch (error) {
    throw refuseUsage(`Cannot write ${JSON.stringify(file)} (${(error as Error).message}). Name another place.`);
  }
}

async function report(run: Run, { json, junit, html }: Options): Promise<void> {
  if (json) printJson(run);
  else print((await import('../../suite/reports/terminal.js')).renderRun(run, paintFor(process.stdout)));
  if (junit) await fs.writeFile(junit, (await import('../../suite/reports/junit.js')).renderJunit(run));
  if (html) await fs.writeFile(html, (await import('../../suite/reports/html.js')).renderHtml(run));
}
