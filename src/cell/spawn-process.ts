import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import type { Socket } from 'node:net';
import { isShortage } from '../base/errors.js';
import type { Command, Supervision } from '../sandbox/backend.js';
import { launch } from '../sandbox/launch.js';
import { killTree } from '../sandbox/process-tree.js';
import { killProcess } from '../sandbox/processes.js';
import { type CellListener, type CellProcess, type Exit, refuseStart } from './cell-process.js';
import type { PipeEnds, PipePool } from './pipe-pool.js';
import { closeReader, PipeReader } from './pipe-reader.js';
import { parseReports } from './reports.js';

/** Starts a cell as a child of the host. Its stdin is a file that the job fills, since `cat /dev/stdin` hangs on a spent FIFO. */
export async function spawnProcess(command: Command, stdinFile: string, pipePool: PipePool): Promise<CellProcess> {
  const pipes: PipeEnds[] = [];
  let stdin: number | undefined;
  try {
    while (pipes.length < 3) pipes.push(await pipePool.take());
    const [stdout, stderr, reports] = pipes as [PipeEnds, PipeEnds, PipeEnds];
    stdin = fs.openSync(stdinFile, fs.constants.O_RDONLY | fs.constants.O_CREAT);
    const child = launch(command, [stdin, stdout.writer, stderr.writer, 'pipe', reports.writer]);
    if (child.pid === undefined) throw (await once(child, 'error'))[0];
    return new SpawnedProcess(child, child.pid, command, [stdout.reader, stderr.reader, reports.reader]);
  } catch (error) {
    for (const { reader } of pipes) closeReader(reader);
    const { syscall, message } = error as NodeJS.ErrnoException;
    throw syscall?.startsWith('spawn') && !isShortage(error) ? refuseStart(message) : error;
  } finally {
    for (const { writer } of pipes) fs.closeSync(writer);
    if (stdin !== undefined) fs.closeSync(stdin);
  }
}

class SpawnedProcess implements CellProcess {
  readonly exited: Promise<Exit>;
  hasExited = false;
  wasKilled = false;
  private supervision?: Supervision;
  private listener?: CellListener;
  private readonly readers: PipeReader[];
  private readonly toRunner?: Socket;

  constructor(
    private readonly child: ChildProcess,
    readonly pid: number,
    private readonly command: Command,
    [stdout, stderr, reports]: [number, number, number],
  ) {
    this.toRunner = (child.stdio[3] as Socket | undefined)?.on('error', () => undefined);
    const takeReports = parseReports(
      (report, bytes) => this.listener?.report(report, bytes),
      (problem) => this.listener?.malformed(problem),
    );
    this.readers = [
      new PipeReader(stdout, (chunk) => this.listener?.output(chunk, 'stdout')),
      new PipeReader(stderr, (chunk) => this.listener?.output(chunk, 'stderr')),
      new PipeReader(reports, takeReports),
    ];
    this.exited = this.awaitExit();
  }

  supervise(): Supervision {
    return (this.supervision = this.command.follow(this.pid));
  }

  listen(listener: CellListener): void {
    if (this.listener) for (const reader of this.readers) reader.drain();
    this.listener = listener;
  }

  send(line: string, done?: () => void): void {
    this.toRunner?.write(`${line}\n`, done);
  }

  keepHostAlive(keeps: boolean): void {
    this.child[keeps ? 'ref' : 'unref']();
    this.toRunner?.unref();
  }

  kill(): void {
    if (this.hasExited || this.wasKilled) return;
    this.wasKilled = true;
    this.keepHostAlive(true);
    // Until it is ready, a cell has run nothing of a tool's. Its whole group goes, since bwrap's child would wait for
    // ever for a parent that was killed early; one that has left the group finds its descriptor 3 closed.
    if (this.supervision) {
      this.supervision.killRest?.();
      killTree(this.supervision.tree);
    } else killProcess(-this.pid);
    this.toRunner?.destroy();
  }

  private async awaitExit(): Promise<Exit> {
    const exit = await new Promise<Exit>(
      (resolve) => void this.child.once('exit', (code, signal) => resolve({ code, signal })),
    );
    this.hasExited = true;
    await this.supervision?.waitForRest().catch(() => undefined);
    for (const reader of this.readers) {
      reader.drain();
      reader.close();
    }
    this.toRunner?.destroy();
    return exit;
  }
}
