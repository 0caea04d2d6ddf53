import { Runtime } from '../sandbox/runtime.js';
import { Lifetime } from '../workspace/lifetime.js';
import { Stager } from '../workspace/staging/stager.js';
import { Lease } from '../workspace/state/lease.js';
import { listDefaultStateFolders, listStateParts } from '../workspace/state/state-folder.js';
import { tracePath } from '../sandbox/visible-paths.js';
import { PipeStock } from './cell/pipe-stock.js';
import { Watchdog } from './watchdog/watchdog.js';

const IDLE_MS = 60_000;

/** What an executor keeps in one state folder. It goes when nothing has used it for a while. */
export class Depot {
  readonly lifetime = new Lifetime();
  readonly runtime: Runtime;
  readonly stager: Stager;
  readonly pipes: PipeStock;
  readonly watchdog = new Watchdog();
  /** This state folder and the default ones, which other hosts may be using. */
  readonly hiddenPaths: string[];
  private readonly idleTimer = setTimeout(() => this.endIfIdle(), IDLE_MS).unref();

  private constructor(
    stateDir: string,
    readonly lease: Lease,
  ) {
    this.lifetime.onEnd(() => lease.release());
    this.runtime = new Runtime(lease, this.lifetime);
    this.stager = new Stager(stateDir, lease);
    this.pipes = new PipeStock(lease);
    const folders = new Set([stateDir, ...listDefaultStateFolders().map((folder) => tracePath(folder) ?? folder)]);
    this.hiddenPaths = [...folders].flatMap(listStateParts);
    this.lifetime.onEnd(async () => {
      clearTimeout(this.idleTimer);
      this.stager.close();
      await Promise.all([this.pipes.settle(), this.watchdog.close()]);
    });
  }

  static async open(stateDir: string): Promise<Depot> {
    const lease = await Lease.take(stateDir);
    try {
      return new Depot(stateDir, lease);
    } catch (error) {
      await lease.release();
      throw error;
    }
  }

  /** Keeps the depot until the returned function is called. */
  hold(): () => void {
    const release = this.lifetime.hold();
    return () => {
      release();
      this.idleTimer.refresh();
    };
  }

  private endIfIdle(): void {
    if (this.lifetime.workCount === 0) this.lifetime.end().catch(() => undefined);
  }
}
