import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { describeExit } from '../../base/describe-exit.js';
import { isShortage } from '../../base/errors.js';
import { removeTree } from '../../files/remove-tree.js';
import type { Backend, Policy } from '../backend.js';
import { launch } from '../launch.js';
import type { RuntimeFolder } from '../runtime-folder.js';

const TRIAL_MS = 60_000;

/** By default a shell that does nothing, in an empty sandbox. */
export interface Trial extends Partial<Pick<Policy, 'view' | 'readPaths'>> {
  argv?: string[] | ((workingDir: string) => string[]);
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
    const child = launch(await backend.wrap(policy, words, {}), ['ignore', 'pipe', 'pipe', 'pipe', 'pipe']);
    await once(child, 'spawn');
    const timer = setTimeout(() => child.kill('SIGKILL'), TRIAL_MS);
    const [stdout, stderr] = await Promise.all([
      text(child.stdout as Readable),
      text(child.stderr as Readable),
      once(child, 'exit'),
    ]).finally(() => {
      clearTimeout(timer);
      for (const stream of child.stdio) stream?.destroy();
    });
    const ending = describeExit(child.exitCode, child.signalCode);
    return { stdout, problem: child.exitCode === 0 ? undefined : stderr.trim().split('\n').at(-1) || ending };
  } catch (error) {
    if (isShortage(error)) throw error;
    return { stdout: '', problem: (error as Error).message };
  } finally {
    await removeTree(folder);
  }
}
