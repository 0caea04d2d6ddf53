import type { Command } from 'commander';
import { escapeLine } from '../../base/escape.js';
import {
  type AdapterOptions,
  addAdapterOptions,
  findAttemptTimeoutMs,
  requireSandbox,
  takeAgentCommand,
  withAdapter,
} from '../adapter-options.js';
import { listExamples } from '../help.js';
import { untilInterrupted } from '../interrupt.js';
import { printNote } from '../print.js';

export function addWorkerCommand(program: Command): void {
  const examples = listExamples(
    'worker --redis redis://queue.internal:6379 --concurrency 8',
    'worker --redis redis://queue.internal:6379/1 --model my-model -- my-agent {prompt}',
  );
  const command = program
    .command('worker')
    .description('run the attempts that "suite --redis" sends, until stopped')
    .usage('--redis <url> [options] [-- <agent...>]')
    .argument('[agent...]', "an agent's command, which is not sandboxed; without one, tools run in the sandbox")
    .requiredOption('--redis <url>', 'the server that holds the queue');
  addAdapterOptions(command).addHelpText('after', examples).action(work);
}

async function work(words: string[], options: AdapterOptions & { redis: string }): Promise<void> {
  const { serveJobs } = await import('../../suite/remote/serve-jobs.js');
  const { DEFAULT_CONCURRENCY } = await import('../../suite/run-options.js');
  const agent = takeAgentCommand(words);
  const { redis: redisUrl, concurrency = DEFAULT_CONCURRENCY } = options;
  const maxTimeoutMs = findAttemptTimeoutMs(agent, options);
  const log = (line: string): void => printNote(escapeLine(line));
  if (agent.length === 0) await requireSandbox();
  await withAdapter(agent, options, (adapter) =>
    untilInterrupted((signal) => serveJobs({ redisUrl, adapter, concurrency, maxTimeoutMs, signal, log })),
  );
}
