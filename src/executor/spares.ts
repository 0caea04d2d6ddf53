import fs from 'node:fs';
import type { Blueprint } from './blueprint.js';
import { Cell } from './cell/cell.js';

const IDLE_MS = 30_000;
const MOST_REPLACEMENTS = 3;

/** The spares of one policy, oldest first. */
interface Shelf {
  blueprint: Blueprint;
  spares: Promise<Cell>[];
  /** Grows while calls come faster than cells start. */
  wanted: number;
  replacementsLeft: number;
  timer: NodeJS.Timeout;
  release(): void;
}

/** Cells that were started ahead of need. A spare has run no tool's code and has not looked at the sandbox. */
export class Spares {
  /** Least recently used first. */
  private readonly shelves = new Map<string, Shelf>();
  private readonly ending = new Set<Promise<unknown>>();
  private isClosed = false;

  constructor(private readonly most: number) {}

  /** A spare that is still starting is handed out too, as it is ahead of a new cell. */
  async take(blueprint: Blueprint): Promise<Cell | undefined> {
    const shelf = this.shelves.get(blueprint.spareKey ?? '');
    if (!shelf) return undefined;
    shelf.timer.refresh();
    const cell = await shelf.spares.shift()?.catch(() => undefined);
    if (cell && !isIntact(cell)) {
      void this.retire(Promise.resolve(cell));
      return this.take(blueprint);
    }
    cell?.keepHostAlive(true);
    if (cell && !cell.isReady && !cell.stage.isCostly?.()) shelf.wanted = Math.min(shelf.wanted + 1, this.most);
    return cell;
  }

  /** Starting a process blocks the event loop for a moment, so this waits until the caller has its result. */
  restockSoon(blueprint: Blueprint): void {
    if (this.most > 0) setImmediate(() => this.restock(blueprint));
  }

  /** Resolves when one spare is ready, or at once where there can be none. */
  async warm(blueprint: Blueprint): Promise<void> {
    const shelf = this.restock(blueprint);
    const [spare] = shelf?.spares ?? [];
    const cell = await spare;
    const keeper = setInterval(() => undefined, IDLE_MS);
    try {
      await cell?.ready;
    } catch (error) {
      // One that was taken or pushed out in the meantime is no failure.
      if (!cell?.wasKilled) throw error;
    } finally {
      clearInterval(keeper);
    }
  }

  async close(): Promise<void> {
    this.isClosed = true;
    for (const key of this.shelves.keys()) void this.clear(key);
    await Promise.all(this.ending);
  }

  private restock(blueprint: Blueprint): Shelf | undefined {
    const { spareKey: key, staging, depot } = blueprint;
    if (this.isClosed || this.most === 0 || !key || staging.lifetime?.isOpen === false || !depot.lifetime.isOpen)
      return undefined;
    const shelf = this.shelves.get(key) ?? this.createShelf(key, blueprint);
    this.shelves.delete(key);
    this.shelves.set(key, shelf);
    shelf.timer.refresh();
    shelf.replacementsLeft = MOST_REPLACEMENTS;
    this.fill(shelf);
    return shelf;
  }

  private createShelf(key: string, blueprint: Blueprint): Shelf {
    const timer = setTimeout(() => void this.clear(key), IDLE_MS).unref();
    const releases = [blueprint.depot.hold(), blueprint.staging.lifetime?.onEnd(() => this.clear(key))];
    const release = (): void => releases.forEach((each) => each?.());
    return { blueprint, spares: [], wanted: 1, replacementsLeft: 0, timer, release };
  }

  private fill(shelf: Shelf): void {
    while (shelf.spares.length < shelf.wanted && this.makeRoom(shelf)) {
      const spare = Cell.start(shelf.blueprint);
      shelf.spares.push(spare);
      const onDeath = (cell?: Cell): void => {
        if (!shelf.spares.includes(spare)) return;
        shelf.spares = shelf.spares.filter((each) => each !== spare);
        void this.retire(spare);
        if (cell?.isReady && shelf.replacementsLeft-- > 0) this.fill(shelf);
      };
      spare.then((cell) => cell.exited.then(() => onDeath(cell))).catch(() => onDeath());
    }
  }

  /** A policy's first spare pushes out the stalest one. Its further spares never take another policy's last. */
  private makeRoom(shelf: Shelf): boolean {
    const all = [...this.shelves.values()];
    if (all.reduce((sum, { spares }) => sum + spares.length, 0) < this.most) return true;
    const isFirst = shelf.spares.length === 0;
    const giver =
      all.find((each) => each !== shelf && each.spares.length > 1) ??
      all.find((each) => isFirst && each.spares.length > 0);
    const spare = giver?.spares.pop();
    if (!giver || !spare) return false;
    giver.wanted = Math.max(1, giver.spares.length);
    void this.retire(spare);
    return true;
  }

  private async clear(key: string): Promise<void> {
    const shelf = this.shelves.get(key);
    if (!shelf) return;
    this.shelves.delete(key);
    clearTimeout(shelf.timer);
    const retired = shelf.spares.splice(0).map((spare) => this.retire(spare));
    shelf.release();
    await Promise.all(retired);
  }

  private retire(spare: Promise<Cell>): Promise<unknown> {
    const ending: Promise<unknown> = spare
      .then((cell) => cell.dispose())
      .catch(() => undefined)
      .finally(() => this.ending.delete(ending));
    this.ending.add(ending);
    return ending;
  }
}

/** While a spare waits, the host may replace the directory, and a cleaner may take the spare's empty folders. */
function isIntact({ stage, folder }: Cell): boolean {
  return stage.isIntact() && ['job', 'scratch/home', 'scratch/tmp'].every((part) => fs.existsSync(`${folder}/${part}`));
}
