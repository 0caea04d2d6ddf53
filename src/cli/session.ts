import { type Command, InvalidArgumentError } from 'commander';
import { type ContextOptions, InlineToolExecutor, SkillContext } from '../index.js';
import { readDuration } from '../skills/settings.js';

export interface GrantOptions {
  dir: string;
  write?: boolean;
  network?: boolean;
  /** In milliseconds. */
  timeout?: number;
  python?: string;
}

/** The options that say what tools may do. */
export function addGrantOptions(command: Command): Command {
  return command
    .option('--write', 'let tools change the directory')
    .option('--network', 'let tools use the network')
    .option('--timeout <seconds>', 'the time that one call may take (default: 30)', parseTimeout)
    .option('--python <path>', "the Python to use, such as a virtualenv's");
}

/** Opens an executor and a context as the options say, and closes both afterwards. */
export async function withSandbox<T>(
  { dir, write, network, timeout, python }: GrantOptions,
  more: ContextOptions & { spares?: number },
  work: (executor: InlineToolExecutor, context: SkillContext) => Promise<T>,
): Promise<T> {
  const { spares, ...overrides } = more;
  const executor = new InlineToolExecutor({ spares, limits: { timeoutMs: timeout }, interpreters: { python } });
  try {
    const context = await SkillContext.open({ sandboxDir: dir, writable: write, network, ...overrides });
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
