import { once } from 'node:events';
import fs from 'node:fs';
import type { Socket } from 'node:net';
import type { Command } from '../sandbox/backend.js';
import type { Child } from '../sandbox/child.js';
import { receiveListeners } from '../sandbox/doorway.js';
import { launch } from '../sandbox/launch.js';
import { closeEnd } from '../sandbox/pipe-ends.js';
import type { PipeEnds, PipePool } from './pipe-pool.js';

const MAX_ACCOUNT_CHARS = 4096;

/** Starts a cell as a child of the host. */
export async function spawnChild(command: Command, stdinFile: string, pipePool: PipePool): Promise<Child> {
  const pipes: PipeEnds[] = [];
  let stdin: number | undefined;
  try {
    while (pipes.length < 3) pipes.push(await pipePool.take());
    const [stdout, stderr, reports] = pipes as [PipeEnds, PipeEnds, PipeEnds];
    stdin = fs.openSync(stdinFile, fs.constants.O_RDONLY | fs.constants.O_CREAT);
    const child = launch(command, [stdin, stdout.writer, stderr.writer, 'pipe', reports.writer]);
    if (child.pid === undefined) throw (await once(child, 'error'))[0];
    if (command.takeListener) {
      receiveListeners(child, (_, listener) => {
        command.takeListener?.(listener);
        if (child.connected) child.disconnect();
      });
    }
    const toRunner = (child.stdio[3] as Socket | undefined)?.on('error', () => undefined).unref();
    let words = '';
    // Node hears of an exit only after what was written before it.
    // The tool can write here too. Past a few lines it is left to block, and there is no account.
    const isFlooded = (): boolean => words.length > MAX_ACCOUNT_CHARS;
    if (command.readAccount)
      toRunner?.on('data', (chunk: Buffer) => {
        words += chunk.toString('latin1');
        if (isFlooded()) toRunner.pause();
      });
    return {
      pid: child.pid,
      exit: new Promise((resolve) => {
        child.once('exit', (code, signal) =>
          resolve({ code, signal, account: isFlooded() ? undefined : command.readAccount?.(words) }),
        );
      }),
      toRunner,
      readers: [stdout.reader, stderr.reader, reports.reader],
      keepHostAlive: (keeps) => child[keeps ? 'ref' : 'unref'](),
    };
  } catch (error) {
    for (const { reader } of pipes) closeEnd(reader);
    throw error;
  } finally {
    for (const { writer } of pipes) fs.closeSync(writer);
    if (stdin !== undefined) fs.closeSync(stdin);
  }
}
