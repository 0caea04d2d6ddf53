import { once } from 'node:events';
import net from 'node:net';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { describeExit } from '../../base/describe-exit.js';
import { isShortage } from '../../base/errors.js';
import { removeTree } from '../../files/remove-tree.js';
import type { Backend, Command, ForkCommand, Policy } from '../backend.js';
import type { Exit } from '../child.js';
import { launch } from '../launch.js';
import { parentsOf } from '../parent/parent-pool.js';
import { killProcess } from '../processes.js';
import type { RuntimeFolder } from '../runtime-folder.js';

const TRIAL_MS = 60_000;

/** By default a shell that does nothing, in an empty sandbox. */
export interface Trial extends Partial<Pick<Policy, 'view' | 'readPaths'>> {
  argv?: string[] | ((workingDir: string) => string[]);
}

interface Ending {
  stdout: string;
  stderr: string;
  exit: Exit;
}

/** Runs a command in a real cell. A host that is short of descriptors or memory has learnt nothing, so that throws. */
export async function tryCell(
  backend: Backend,
  runtime: RuntimeFolder,
  { argv = ['/bin/sh', '-c', ':'], view, readPaths = [] }: Trial,
): Promise<{ stdout: string; problem?: string }> {
  const folder = runtime.createCellFolder();
  try {
    const policy: Policy = {
      sandboxDir: '/sandbox',
      view: view ?? { kind: 'bind', source: `${folder}/job`, writable: false },
      readPaths,
      hiddenPaths: [],
      network: false,
      folder,
      runtime,
    };
    const words = Array.isArray(argv) ? argv : argv(backend.locate(policy).workingDir);
    const command = await backend.wrap(policy, words, {});
    const { stdout, stderr, exit } = await ('orders' in command ? runForked(command, policy) : runSpawned(command));
    const ending = describeExit(exit.code, exit.signal);
    return { stdout, problem: exit.code === 0 ? undefined : stderr.trim().split('\n').at(-1) || ending };
  } catch (error) {
    if (isShortage(error)) throw error;
    return { stdout: '', problem: (error as Error).message };
  } finally {
    await removeTree(folder);
  }
}

async function runSpawned(command: Command): Promise<Ending> {
  const child = launch(command, ['ignore', 'pipe', 'pipe', 'pipe', 'pipe']);
  await once(child, 'spawn');
  const exit = once(child, 'exit').then(() => ({ code: child.exitCode, signal: child.signalCode }));
  return read(child.stdio.slice(1, 5) as Readable[], exit, () => child.kill('SIGKILL'));
}

async function runForked(command: ForkCommand, { runtime, folder }: Policy): Promise<Ending> {
  const child = await parentsOf(runtime).start(command, `${folder}/stdin`);
  child.keepHostAlive(true);
  const streams = child.readers.map((fd) => new net.Socket({ fd, readable: true, writable: false }));
  try {
    return await read([...streams, child.toRunner], child.exit, () => killProcess(child.pid));
  } finally {
    child.release();
  }
}

/** `streams` start with stdout and stderr. */
async function read(streams: Readable[], ended: Promise<Exit>, kill: () => unknown): Promise<Ending> {
  const timer = setTimeout(kill, TRIAL_MS);
  try {
    const [stdout, stderr, exit] = await Promise.all([
      text(streams[0] as Readable),
      text(streams[1] as Readable),
      ended,
    ]);
    return { stdout, stderr, exit };
  } finally {
    clearTimeout(timer);
    for (const stream of streams) stream.destroy();
  }
}
