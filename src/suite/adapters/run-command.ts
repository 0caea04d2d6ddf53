import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { onAbort } from '../../base/abort.js';
import { hasCode } from '../../base/errors.js';
import { excerpt, messageOf } from '../excerpt.js';
import { waitAtMost } from '../time-limit.js';
import type { Evidence } from './host-adapter.js';
import { collectOutput } from './output.js';

interface Command {
  argv: string[];
  stdin: string;
  /** On top of this process's. */
  env: Record<string, string | undefined>;
  dir: string;
  signal: AbortSignal;
}

/** How long a process that left the group may keep the pipes open. */
const DRAIN_MS = 1000;

/** Runs a program in a process group of its own, and ends that group with it. Throws unless it exits by itself. */
export async function runCommand(command: Command): Promise<Evidence> {
  const { stdin, signal } = command;
  signal.throwIfAborted();
  const child = await start(command);
  const [exited, closed] = [once(child, 'exit'), once(child, 'close')];
  const output = collectOutput();
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', (text: string) => output.add(text, stream));
  }
  // An agent need not read its input.
  child.stdin.on('error', () => undefined).end(stdin);

  const endGroup = guardGroup(child.pid as number);
  const unwatch = onAbort(signal, endGroup);
  await exited;
  unwatch();
  endGroup();
  await waitAtMost(closed, DRAIN_MS);
  // After a stall, timers fire before the pipes are read.
  await setImmediate();
  for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe.destroy();

  if (child.exitCode !== null) return { ...output.read(), exitCode: child.exitCode };
  const lastWords = excerpt(output.read().stderr.trim(), 1000);
  throw new Error(`The agent died of ${String(child.signalCode)}.${lastWords && ` It said: ${lastWords}`}`);
}

async function start({ argv: [program = '', ...args], env, dir }: Command): Promise<ChildProcessWithoutNullStreams> {
  try {
    const child = spawn(program, args, { cwd: dir, env: { ...process.env, ...env, PWD: dir }, detached: true });
    await once(child, 'spawn');
    return child;
  } catch (error) {
    throw new Error(`Cannot start ${JSON.stringify(program)}: ${explain(error)}`, { cause: error });
  }
}

function explain(error: unknown): string {
  if (hasCode(error, 'ENOENT')) return 'there is no such program. Give its name or path, and each argument apart.';
  if (hasCode(error, 'EACCES')) return 'it may not be executed. Run chmod +x on it, or put its interpreter first.';
  if (hasCode(error, 'E2BIG')) return 'an argument is too long for the system. Leave out {prompt} to use stdin.';
  if (hasCode(error, 'ERR_INVALID_ARG_VALUE')) return 'an argument holds a NUL. Leave out {prompt} to use stdin.';
  return messageOf(error);
}

/**
 * Returns what ends a process group. Outside our own group, an agent would outlive a host that is killed, so a watcher
 * waits on a pipe that the kernel then closes. Its script is fixed, and it gets nothing but the group's number.
 */
function guardGroup(groupId: number): () => void {
  const script = 'read -r _; kill -s KILL -- "-$0"';
  const watcher = spawn('/bin/sh', ['-c', script, String(groupId)], {
    stdio: ['pipe', 'ignore', 'ignore'],
    env: {},
    detached: true,
  });
  watcher.on('error', () => undefined);
  return () => {
    try {
      process.kill(-groupId, 'SIGKILL');
    } catch {
      // The group is empty already.
    }
    if (watcher.pid !== undefined) watcher.kill('SIGKILL');
  };
}
