import type { Socket } from 'node:net';
import { setImmediate } from 'node:timers/promises';
import type { Layout, Supervision } from '../../sandbox/backend.js';
import { killTree } from '../../sandbox/process-tree.js';
import { killProcess } from '../../sandbox/processes.js';
import { isShortage } from '../../tool/errors.js';
import type { Stage } from '../../workspace/staging/stage.js';
import type { Base } from '../../workspace/target.js';
import { removeTree } from '../../workspace/tree/remove-tree.js';
import type { Blueprint } from '../blueprint.js';
import { PipeReader } from './pipe-reader.js';
import { parseReports, type Report } from './reports.js';
import { keepCache } from './runner-cache.js';
import { derivePolicy, refuseStart, spawnCell, type Spawned } from './spawn-cell.js';

const START_MS = 60_000;

export interface Exit {
  code: number | null;
  signal: string | null;
}

export interface CellListener {
  /** The chunk is lent. */
  output(chunk: Buffer, stream: 'stdout' | 'stderr'): void;
  report(report: Report, bytes: number): void;
  rubbish(problem: string): void;
}

/** One sandboxed interpreter, used for one call and never again. It starts before its job is known. */
export class Cell {
  /** Rejects if the interpreter does not come up. */
  readonly ready: Promise<Supervision>;
  /** Resolves when every process of the cell is dead and all that they wrote to the host has been read. */
  readonly exited: Promise<Exit>;
  wasKilled = false;
  private supervision?: Supervision;
  private listener!: CellListener;
  private readonly readers: PipeReader[];
  private readonly orders?: Socket;
  private hasExited = false;
  private isOver = false;
  private disposing?: Promise<void>;

  private constructor(
    private readonly blueprint: Blueprint,
    readonly stage: Stage,
    readonly folder: string,
    readonly layout: Layout,
    private readonly spawned: Spawned,
    private readonly release: () => Promise<void>,
  ) {
    const { child, readers } = spawned;
    this.orders = (child.stdio[3] as Socket | undefined)?.on('error', () => undefined);
    const takeReports = parseReports(
      (report, bytes) => this.listener.report(report, bytes),
      (problem) => this.listener.rubbish(problem),
    );
    this.readers = [
      new PipeReader(readers[0], (chunk) => this.listener.output(chunk, 'stdout')),
      new PipeReader(readers[1], (chunk) => this.listener.output(chunk, 'stderr')),
      new PipeReader(readers[2], takeReports),
    ];
    this.exited = this.awaitExit();
    this.ready = this.awaitReady();
    this.ready.catch(() => undefined);
  }

  /** With a `base`, the cell is for a call that is waiting: its stage is begun first, and it preloads nothing. */
  static async start(blueprint: Blueprint, base?: Base): Promise<Cell> {
    const { depot, backend, staging } = blueprint;
    const unhold = depot.hold();
    let stage: Stage | undefined;
    let folder: string | undefined;
    const release = async (): Promise<void> => {
      // What cannot be removed now goes with the lease.
      await Promise.allSettled([
        stage?.dispose(),
        setImmediate().then(() => (folder ? removeTree(folder) : undefined)),
      ]);
      unhold();
    };
    try {
      stage = await staging.create();
      folder = depot.runtime.createCellFolder();
      const policy = derivePolicy(blueprint, stage.view, folder);
      const layout = backend.locate(policy);
      if (base) await stage.begin(base, layout.workingDir);
      const cell = new Cell(
        blueprint,
        stage,
        folder,
        layout,
        await spawnCell(blueprint, policy, layout, !base),
        release,
      );
      cell.keepHostAlive(base !== undefined);
      return cell;
    } catch (error) {
      await release();
      throw error;
    }
  }

  /** Of the process that the host started. */
  get pid(): number {
    return this.spawned.pid;
  }

  get isReady(): boolean {
    return this.supervision !== undefined;
  }

  keepHostAlive(keeps: boolean): void {
    this.spawned.child[keeps ? 'ref' : 'unref']();
    this.orders?.unref();
  }

  /** What the interpreter printed while it started is no part of the call's output. */
  listen(listener: CellListener): void {
    for (const reader of this.readers) reader.drain();
    this.listener = listener;
  }

  send(line: string, done?: () => void): void {
    this.orders?.write(`${line}\n`, done);
  }

  kill(): void {
    if (this.hasExited || this.wasKilled) return;
    this.wasKilled = true;
    this.keepHostAlive(true);
    // Until it is ready, a cell has run nothing of a tool's. Its whole group goes, since bwrap's child would wait for
    // ever for a parent that was killed early; one that has left the group finds the orders closed.
    if (this.supervision) {
      this.supervision.killRest?.();
      killTree(this.supervision.tree);
    } else killProcess(-this.pid);
    this.orders?.destroy();
  }

  /** Never rejects. */
  dispose(): Promise<void> {
    this.kill();
    return (this.disposing ??= this.isOver ? this.release() : this.exited.then(this.release));
  }

  private async awaitExit(): Promise<Exit> {
    const { child } = this.spawned;
    const exit = await new Promise<Exit>(
      (resolve) => void child.once('exit', (code, signal) => resolve({ code, signal })),
    );
    this.hasExited = true;
    await this.supervision?.settle().catch(() => undefined);
    for (const reader of this.readers) {
      reader.drain();
      reader.close();
    }
    this.orders?.destroy();
    this.isOver = true;
    return exit;
  }

  private awaitReady(): Promise<Supervision> {
    let said = '';
    return new Promise((resolve, reject) => {
      const fail = (problem: string): void => {
        reject(refuseStart(problem));
        clearTimeout(timer);
      };
      const timer = setTimeout(() => fail(`it was not ready after ${START_MS / 1000} s`), START_MS).unref();
      void this.exited.then(({ code, signal }) =>
        fail(said.trim() || `it ended with ${signal ?? `status ${code ?? ''}`}`),
      );
      this.listener = {
        output: (chunk) => (said = (said + chunk.toString()).slice(-1000)),
        rubbish: (problem) => fail(`it sent ${problem}`),
        report: ({ type }) => {
          if (type !== 'ready' || this.supervision || this.wasKilled || this.hasExited) return;
          clearTimeout(timer);
          try {
            const supervision = this.spawned.command.follow(this.pid);
            if (supervision.mounted) this.stage.attach?.(supervision.mounted);
            keepCache(this.blueprint, this.folder);
            resolve((this.supervision = supervision));
          } catch (error) {
            const problem = error as Error;
            if (isShortage(problem)) reject(problem);
            fail(problem.message);
          }
        },
      };
    });
  }
}
