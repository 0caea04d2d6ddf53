import { type Command, InvalidArgumentError } from 'commander';
import { type ContextOptions, InlineToolExecutor, SkillContext } from '../index.js';
import { readDuration } from '../skills/settings.js';
import type { PackageKind } from '../tool/dependencies.js';
import { addReachOptions, type ReachOptions, readReach } from './reach-options.js';

export interface GrantOptions extends ReachOptions {
  dir: string;
  write?: boolean;
  /** In milliseconds. */
  timeout?: number;
  python?: string;
}

/** The options that say what tools may do. */
export function addGrantOptions(command: Command): Command {
  return addReachOptions(command.option('--write', 'let tools change the directory'))
    .option('--timeout <seconds>', 'the time that one call may take (default: 30)', parseTimeout)
    .option('--python <path>', "the Python to use, such as a virtualenv's");
}

/** Opens an executor and a context as the options say, and closes both afterwards. */
export async function withSandbox<T>(
  options: GrantOptions,
  more: ContextOptions & { spares?: number; usualKind?: PackageKind },
  work: (executor: InlineToolExecutor, context: SkillContext) => Promise<T>,
): Promise<T> {
  const { dir, write, timeout, python } = options;
  const { spares, usualKind, ...overrides } = more;
  const reach = readReach(options, usualKind);
  const executor = new InlineToolExecutor({ spares, limits: { timeoutMs: timeout }, interpreters: { python } });
  try {
    const context = await SkillContext.open({ sandboxDir: dir, writable: write, ...reach, ...overrides });
    return await work(executor, context).finally(() => context.close());
  } finally {
    await executor.close();
  }
}

function parseTimeout(text: string): number {
  const timeoutMs = readDuration(text);
  if (timeoutMs === undefined || timeoutMs >= 2 ** 31)
    throw new InvalidArgumentError('Give a number of seconds above zero, up to 24 days.');
  return timeoutMs;
}
