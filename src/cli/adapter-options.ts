import { type Command, InvalidArgumentError } from 'commander';
import { InlineToolError, InlineToolExecutor } from '../index.js';
import { readTextFile } from '../skills/read-file.js';
import { readDuration } from '../skills/settings.js';
import type { HostAdapter } from '../suite/index.js';
import { MAX_TIMEOUT_MS } from '../suite/suite.js';
import { refuseUsage } from './exit-status.js';
import { addReachOptions, REACH_FLAGS, type ReachOptions, readReach } from './reach-options.js';

/** What `suite` and `worker` are told about how to run attempts. */
export interface AdapterOptions extends ReachOptions {
  concurrency?: number;
  /** In milliseconds. */
  timeout?: number;
  python?: string;
  model?: string;
  systemPromptFile?: string;
}

const FLAGS = { inline: [...REACH_FLAGS, 'python'], agent: ['model', 'systemPromptFile'] } as const;
/** A tool that overruns its limit has failed. The attempt's own timeout, which gives `unknown`, must come later. */
const START_MS = 60_000;

export function addAdapterOptions(command: Command): Command {
  command
    .option('--concurrency <n>', 'attempts at once (default: the number of cores, from 2 to 4)', parseCount)
    .option('--timeout <seconds>', "a tool's time limit (default: 30), or an agent's", parseSeconds);
  return addReachOptions(command)
    .option('--python <path>', 'the Python that runs tools')
    .option('--model <name>', "the agent's model: pinned, and put in for {model}")
    .option('--system-prompt-file <file>', "the agent's system prompt: pinned, and put in for {systemPrompt}");
}

/** The words after `--`. Without the mark, the agent's own options would be taken for ours. */
export function takeAgentCommand(words: string[]): string[] {
  const mark = process.argv.indexOf('--');
  if (words.length === (mark < 0 ? 0 : process.argv.length - mark - 1) && (mark < 0 || words.length > 0)) return words;
  const problem = words.length > 0 ? `Unexpected argument ${JSON.stringify(words[0])}` : 'Nothing follows "--"';
  throw refuseUsage(`${problem}. An agent's command goes after "--", as in: -- my-agent {prompt}`);
}

/** Lends `work` the adapter that the options ask for: the sandbox, or the agent's command. */
export async function withAdapter<T>(
  agent: string[],
  options: AdapterOptions,
  work: (adapter: HostAdapter) => Promise<T>,
): Promise<T> {
  const { commandAdapter, inlineAdapter } = await import('../suite/index.js');
  const { concurrency, timeout, python, model, systemPromptFile } = options;
  const misplaced = FLAGS[agent.length > 0 ? 'inline' : 'agent'].find((name) => options[name] !== undefined);
  if (misplaced) {
    const owner =
      agent.length > 0 ? 'tools in the sandbox, not for an agent' : 'an agent, whose command goes after "--"';
    throw refuseUsage(`${toFlag(misplaced)} is for ${owner}.`);
  }
  if (agent.length > 0) {
    const systemPrompt = systemPromptFile === undefined ? undefined : (await readTextFile(systemPromptFile)).text;
    return work(commandAdapter({ command: agent, model, systemPrompt }));
  }
  // Each attempt has a new directory, which no spare could have been started for.
  const limits = timeout === undefined ? {} : { timeoutMs: timeout };
  const executor = new InlineToolExecutor({ spares: 0, concurrency, limits, interpreters: { python } });
  try {
    return await work(inlineAdapter(executor, readReach(options)));
  } finally {
    await executor.close();
  }
}

/** A worker without a sandbox would take jobs from the others, only to make them `unknown`. */
export async function requireSandbox(): Promise<void> {
  const executor = new InlineToolExecutor();
  const { isolation, advice } = await executor.diagnose().finally(() => executor.close());
  if (!isolation) throw new InlineToolError('unavailable', `No sandbox works on this machine. ${advice.join(' ')}`);
}

/** How long an attempt may take under `--timeout`. */
export function findAttemptTimeoutMs(agent: string[], { timeout }: AdapterOptions): number | undefined {
  return timeout === undefined ? undefined : timeout + (agent.length > 0 ? 0 : START_MS);
}

export function listGivenFlags(options: AdapterOptions): string[] {
  const names = ['concurrency', 'timeout', ...FLAGS.inline, ...FLAGS.agent] as const;
  return names.filter((name) => options[name] !== undefined).map(toFlag);
}

export function parseCount(text: string): number {
  if (/^0*[1-9]\d{0,3}$|^10000$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number from 1 to 10000.');
}

/** Returns milliseconds. */
export function parseSeconds(text: string): number {
  const durationMs = readDuration(text);
  if (durationMs !== undefined && durationMs <= MAX_TIMEOUT_MS) return durationMs;
  throw new InvalidArgumentError('Give a number of seconds above zero, up to a day.');
}

function toFlag(name: string): string {
  return `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}
