import fs from 'node:fs';
import { execa, type Options, type ResultPromise } from 'execa';
import { removeTree } from '../workspace/tree/remove-tree.js';
import type { Backend, Command, Policy } from './backend.js';
import type { Runtime } from './runtime.js';

const TRIAL_MS = 20_000;

/** Starts a command with the cell's five descriptors. It gets a session of its own, so Ctrl-C is the host's to pass on. */
export function launch(command: Command, stdio: (number | 'pipe' | 'ignore')[], options?: Options): ResultPromise {
  const extra: number[] = [];
  try {
    for (const { path, flags } of command.files ?? []) extra.push(fs.openSync(path, flags));
    return execa(command.file, command.args, {
      cwd: '/',
      env: command.env,
      extendEnv: false,
      cleanup: false,
      detached: true,
      reject: false,
      buffer: false,
      stdio: [...stdio, ...extra] as unknown as Options['stdio'],
      ...options,
    });
  } finally {
    for (const fd of extra) fs.closeSync(fd);
  }
}

/** Runs a shell that does nothing in a real cell. Returns what went wrong. */
export async function tryCell(backend: Backend, runtime: Runtime, view?: Policy['view']): Promise<string | undefined> {
  const folder = runtime.createCellFolder();
  try {
    const policy: Policy = {
      sandboxDir: '/sandbox',
      view: view ?? { kind: 'bind', source: `${folder}/job`, writable: false },
      readPaths: [],
      hiddenPaths: [],
      network: false,
      folder,
      runtime,
    };
    const command = await backend.wrap(policy, ['/bin/sh', '-c', ':'], {});
    const options = { buffer: true, timeout: TRIAL_MS, killSignal: 'SIGKILL' } as const;
    const { failed, stderr, shortMessage } = await launch(
      command,
      ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'],
      options,
    );
    return failed ? (String(stderr).trim().split('\n').at(-1) ?? '') || shortMessage : undefined;
  } catch (error) {
    return (error as Error).message;
  } finally {
    await removeTree(folder);
  }
}
