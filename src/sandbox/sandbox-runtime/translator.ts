import { once } from 'node:events';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import type { RuntimeFolder } from '../runtime-folder.js';

export const PACKAGE = '@anthropic-ai/sandbox-runtime';

// It has defaults for an agent that works where the host does: log folders in the home folder become writable once they
// are readable, and .git/config and the like are guarded anywhere below the working directory, scratch space included.
// So its thread gets a home and a working directory that mean nothing, and its search for such files is turned off.
// On Linux our own seccomp filter takes the place of its helper.
const PROGRAM = `
const { parentPort, workerData } = require('node:worker_threads');
require('node:os').homedir = () => '/nonexistent';
process.cwd = () => workerData.folder;
require('node:module').syncBuiltinESMExports();
const loading = import(workerData.entry);
parentPort.on('message', async ({ command, network, filesystem }) => {
  try {
    const { SandboxManager } = await loading;
    const allowAllUnixSockets = process.platform === 'linux';
    SandboxManager.updateConfig({ network: { allowAllUnixSockets }, filesystem, ripgrep: { command: '/bin/true' } });
    parentPort.postMessage({ text: await SandboxManager.wrapWithSandbox(command, '/bin/sh', { network, filesystem }) });
  } catch (error) {
    parentPort.postMessage({ problem: String(error), code: error?.code });
  }
});
loading.catch(() => {});
`;

interface Answer {
  text?: string;
  problem?: string;
  code?: string;
}

export interface Request {
  command: string;
  network?: { allowedDomains: []; deniedDomains: [] };
  filesystem: Record<'denyRead' | 'allowRead' | 'allowWrite' | 'denyWrite', string[]>;
}

/** Has sandbox-runtime wrap a command. It keeps its settings in module state, so it gets a thread of its own. */
export async function translate(runtime: RuntimeFolder, entry: string, request: Request): Promise<string> {
  const { worker, queue } = await runtime.once(PACKAGE, () => {
    const started = new Worker(PROGRAM, {
      eval: true,
      workerData: { entry, folder: runtime.folder },
      execArgv: [],
      env: { PATH: '/usr/bin:/bin' },
    });
    started.on('error', () => runtime.forget(PACKAGE)).unref();
    runtime.lifetime.onEnd(() => started.terminate());
    return Promise.resolve({ worker: started, queue: pLimit(1) });
  });
  const [{ text, problem, code }] = await queue(() => {
    if (worker.threadId < 0) throw new Error("sandbox-runtime's thread has ended.");
    worker.ref();
    worker.postMessage(request);
    return (once(worker, 'message') as Promise<[Answer]>).finally(() => worker.unref());
  });
  if (text !== undefined) return text;
  // A thread remembers an import that failed, though the cause may have passed.
  runtime.forget(PACKAGE);
  void queue(() => worker.terminate());
  throw Object.assign(new Error(problem), { code });
}

/** A bundle has no place of its own, so the search goes on from the host's main file. */
export function findPackage(): string | undefined {
  for (const base of [import.meta.url, process.argv[1], join(process.cwd(), 'index.js')]) {
    try {
      return pathToFileURL(createRequire(base ?? '').resolve(PACKAGE)).href;
    } catch {
      continue;
    }
  }
  return undefined;
}
