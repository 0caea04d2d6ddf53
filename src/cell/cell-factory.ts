import { setImmediate } from 'node:timers/promises';
import { isShortage } from '../base/errors.js';
import { Lifetime } from '../base/lifetime.js';
import { removeTree } from '../files/remove-tree.js';
import { LANGUAGES } from '../languages/languages.js';
import type { Backend, Command, ForkCommand, Layout, Supervision } from '../sandbox/backend.js';
import { Doorway } from '../sandbox/doorway.js';
import { parentsOf } from '../sandbox/parent/parent-pool.js';
import { RuntimeFolder } from '../sandbox/runtime-folder.js';
import { tracePath } from '../sandbox/visible-paths.js';
import { Lease } from '../state/lease.js';
import { listDefaultStateFolders, listStateParts } from '../state/state-folder.js';
import { Cell } from './cell.js';
import { CellProcess, refuseStart } from './cell-process.js';
import { type CellSetup, createSetup } from './cell-setup.js';
import { type CellSpec, toCellPath } from './cell-spec.js';
import { buildEnvironment } from './environment.js';
import { wishForParent } from './parent-wish.js';
import { PipePool } from './pipe-pool.js';
import { keepCache, locateCache } from './runner-cache.js';
import { spawnChild } from './spawn-child.js';
import type { Snapshot, Stage, Staging } from './stage.js';
import { listProgramFiles } from './program-files.js';
import { Watchdog } from './watchdog/watchdog.js';

const IDLE_MS = 60_000;

/** What starting a cell takes besides its spec. */
export interface CellSource {
  factory: CellFactory;
  backend: Backend;
  staging: Staging;
  /** For a cell whose first program is no language's runner. Returns its command. */
  prepareProgram?: (setup: CellSetup) => Promise<string[]>;
}

/** Starts an executor's cells in one state folder, and holds what they share. It ends when it has been idle a while. */
export class CellFactory {
  readonly lifetime = new Lifetime();
  readonly runtime: RuntimeFolder;
  readonly watchdog = new Watchdog();
  /** This state folder and the default ones, which other hosts may be using. */
  readonly hiddenPaths: string[];
  readonly pipes: PipePool;
  private readonly idleTimer = setTimeout(() => this.endIfIdle(), IDLE_MS).unref();

  private constructor(
    stateDir: string,
    readonly lease: Lease,
    keepsProcesses: boolean,
  ) {
    this.lifetime.onEnd(() => lease.release());
    this.runtime = new RuntimeFolder(lease, this.lifetime, keepsProcesses);
    this.runtime.install(listProgramFiles());
    this.pipes = new PipePool(lease);
    const folders = new Set([stateDir, ...listDefaultStateFolders().map((folder) => tracePath(folder) ?? folder)]);
    this.hiddenPaths = [...folders].flatMap(listStateParts);
    this.lifetime.onEnd(async () => {
      clearTimeout(this.idleTimer);
      await Promise.all([this.pipes.close(), this.watchdog.close()]);
    });
  }

  static async open(stateDir: string, keepsProcesses: boolean): Promise<CellFactory> {
    const lease = await Lease.take(stateDir);
    try {
      return new CellFactory(stateDir, lease, keepsProcesses);
    } catch (error) {
      await lease.release();
      throw error;
    }
  }

  /** With a `snapshot`, the cell is for a call that is waiting: its stage is begun first, and it preloads nothing. */
  async start(spec: CellSpec, { backend, staging, prepareProgram }: CellSource, snapshot?: Snapshot): Promise<Cell> {
    const { runtime, hiddenPaths, watchdog } = this;
    const unhold = this.hold();
    let stage: Stage | undefined;
    let doorway: Doorway | undefined;
    let folder = '';
    const release = async (): Promise<void> => {
      doorway?.close();
      // What cannot be removed now goes with the lease.
      await Promise.allSettled([stage?.dispose(), folder && setImmediate(folder).then(removeTree)]);
      unhold();
    };
    try {
      stage = await staging.create();
      folder = runtime.createCellFolder();
      const { sandboxDir, readPaths, network, maxProcesses } = spec;
      if (spec.proxy) doorway = network || backend.doorways === 'on-host' ? await Doorway.onHost() : Doorway.inCell();
      const paths = { sandboxDir, readPaths, hiddenPaths, packagePaths: Object.values(spec.packages) };
      const grants = { ...paths, network, doorway: network ? undefined : doorway, maxProcesses, folder, runtime };
      const setup = createSetup({ spec, backend, stage, folder, watchdog, doorway }, grants);
      if (snapshot) await stage.begin(snapshot, setup.layout.workingDir);
      const [policy, { layout }] = [{ ...grants, view: stage.view }, setup];
      const argv = prepareProgram ? await prepareProgram(setup) : buildArgv(spec, layout, !snapshot);
      const command = await backend.wrap(policy, argv, buildEnvironment(setup));
      const process = await this.startProcess(command, setup);
      process.keepHostAlive(snapshot !== undefined);
      const onReady = (): void => keepCache(spec, runtime, folder);
      return new Cell(process, setup, { onReady, release });
    } catch (error) {
      await release();
      throw error;
    }
  }

  /** Keeps the factory open until the returned function is called. */
  hold(): () => void {
    const release = this.lifetime.hold();
    return () => {
      release();
      this.idleTimer.refresh();
    };
  }

  /** Its stdin is a file that the job fills, since `cat /dev/stdin` hangs on a spent FIFO. */
  private async startProcess(command: Command | ForkCommand, setup: CellSetup): Promise<CellProcess> {
    const stdin = `${setup.folder}/stdin`;
    const follow = (pid: number): Supervision => command.follow(pid);
    try {
      if (!('orders' in command)) return new CellProcess(await spawnChild(command, stdin, this.pipes), follow);
      const child = await parentsOf(this.runtime).start(command, stdin, wishForParent(setup, this.hiddenPaths));
      const process = new CellProcess(child, follow);
      process.supervise();
      return process;
    } catch (error) {
      const { syscall, message } = error as NodeJS.ErrnoException;
      throw (syscall?.startsWith('spawn') || 'orders' in command) && !isShortage(error) ? refuseStart(message) : error;
    }
  }

  private endIfIdle(): void {
    if (this.lifetime.workCount === 0) this.lifetime.end().catch(() => undefined);
  }
}

function buildArgv(spec: CellSpec, layout: Layout, isSpare: boolean): string[] {
  const { runtime, job } = layout;
  const start = { runtime, job, cache: locateCache(spec, layout), preload: isSpare ? spec.preload : undefined };
  const { wrapper, flags } = spec.command;
  const executable = toCellPath(spec.executables[0], spec, layout);
  return [...wrapper, executable, ...flags, ...LANGUAGES[spec.runner].runnerArgs(start)];
}
