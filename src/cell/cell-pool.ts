import fs from 'node:fs';
import type { Cell } from './cell.js';
import type { CellSource } from './cell-factory.js';
import type { CellSetup } from './cell-setup.js';
import type { CellSpec } from './cell-spec.js';

const IDLE_MS = 30_000;
const MAX_REPLACEMENTS = 3;
/** After this many specs in a row that came only once, a spec has to come twice to get a spare. */
const MAX_ONE_OFFS = 3;
const MAX_REMEMBERED = 256;

/** The spares of one spec, oldest first. */
interface Group {
  spec: CellSpec;
  source: CellSource;
  spares: Promise<Cell>[];
  /** Grows while calls come faster than cells start. */
  wanted: number;
  replacementsLeft: number;
  timer: NodeJS.Timeout;
  release(): void;
}

/** Holds spares: cells that were started ahead of need. A spare has run no tool's code and has not looked at the sandbox. */
export class CellPool {
  /** Least recently used first. */
  private readonly groups = new Map<string, Group>();
  private readonly ending = new Set<Promise<unknown>>();
  /** How often each recent spec has come. */
  private readonly seen = new Map<string, number>();
  private oneOffs = 0;
  private isClosed = false;

  constructor(private readonly maxSpares: number) {}

  /** A spare that is still starting is handed out too, as it is ahead of a new cell. */
  async take(spec: CellSpec): Promise<Cell | undefined> {
    const group = this.groups.get(JSON.stringify(spec));
    if (!group) return undefined;
    group.timer.refresh();
    const cell = await group.spares.shift()?.catch(() => undefined);
    if (cell && !isIntact(cell.setup)) {
      void this.retire(Promise.resolve(cell));
      return this.take(spec);
    }
    cell?.process.keepHostAlive(true);
    if (cell && !cell.isReady && !cell.setup.stage.isCostly?.())
      group.wanted = Math.min(group.wanted + 1, this.maxSpares);
    return cell;
  }

  /** Starting a process blocks the event loop for a moment, so this waits until the caller has its result. */
  restockSoon(spec: CellSpec, source: CellSource): void {
    if (this.maxSpares > 0 && this.isLikelyToRecur(spec)) setImmediate(() => this.restock(spec, source));
  }

  /** Resolves when one spare is ready, or at once where there can be none. */
  async warm(spec: CellSpec, source: CellSource, starts = 1): Promise<void> {
    const group = this.restock(spec, source);
    const [spare] = group?.spares ?? [];
    const cell = await spare;
    const keeper = setInterval(() => undefined, IDLE_MS);
    try {
      await cell?.ready;
    } catch (error) {
      if (cell?.isWorthRestarting(error, starts)) return await this.warm(spec, source, starts + 1);
      // One that was taken or pushed out in the meantime is no failure.
      if (!cell?.process.wasKilled) throw error;
    } finally {
      clearInterval(keeper);
    }
  }

  async close(): Promise<void> {
    this.isClosed = true;
    for (const key of this.groups.keys()) void this.clear(key);
    await Promise.all(this.ending);
  }

  /** A service with a directory for each request would pay for a second cell with every call. */
  private isLikelyToRecur(spec: CellSpec): boolean {
    const key = JSON.stringify(spec);
    const count = (this.seen.get(key) ?? 0) + 1;
    this.seen.delete(key);
    this.seen.set(key, count);
    if (this.seen.size > MAX_REMEMBERED) this.seen.delete(this.seen.keys().next().value as string);
    if (count === 2) this.oneOffs = 0;
    return count > 1 || ++this.oneOffs <= MAX_ONE_OFFS || this.groups.has(key);
  }

  private restock(spec: CellSpec, source: CellSource): Group | undefined {
    const isOpen = !this.isClosed && source.factory.lifetime.isOpen && source.staging.lifetime?.isOpen !== false;
    if (!isOpen || this.maxSpares === 0 || !spec.canWait) return undefined;
    const key = JSON.stringify(spec);
    const group = this.groups.get(key) ?? this.createGroup(key, spec, source);
    this.groups.delete(key);
    this.groups.set(key, group);
    group.timer.refresh();
    group.replacementsLeft = MAX_REPLACEMENTS;
    this.fill(group);
    return group;
  }

  private createGroup(key: string, spec: CellSpec, source: CellSource): Group {
    const timer = setTimeout(() => void this.clear(key), IDLE_MS).unref();
    const releases = [source.factory.hold(), source.staging.lifetime?.onEnd(() => this.clear(key))];
    const release = (): void => releases.forEach((each) => each?.());
    return { spec, source, spares: [], wanted: 1, replacementsLeft: 0, timer, release };
  }

  private fill(group: Group): void {
    while (group.spares.length < group.wanted && this.makeRoom(group)) {
      const spare = group.source.factory.start(group.spec, group.source);
      group.spares.push(spare);
      const onDeath = (cell?: Cell): void => {
        if (!group.spares.includes(spare)) return;
        group.spares = group.spares.filter((each) => each !== spare);
        void this.retire(spare);
        if (cell?.isReady && group.replacementsLeft-- > 0) this.fill(group);
      };
      spare.then((cell) => cell.process.exited.then(() => onDeath(cell))).catch(() => onDeath());
    }
  }

  /** A spec's first spare pushes out the stalest one. Its further spares never take another spec's last. */
  private makeRoom(group: Group): boolean {
    const all = [...this.groups.values()];
    if (all.reduce((sum, { spares }) => sum + spares.length, 0) < this.maxSpares) return true;
    const isFirst = group.spares.length === 0;
    const giver =
      all.find((each) => each !== group && each.spares.length > 1) ??
      all.find((each) => isFirst && each.spares.length > 0);
    const spare = giver?.spares.pop();
    if (!giver || !spare) return false;
    giver.wanted = Math.max(1, giver.spares.length);
    void this.retire(spare);
    return true;
  }

  private async clear(key: string): Promise<void> {
    const group = this.groups.get(key);
    if (!group) return;
    this.groups.delete(key);
    clearTimeout(group.timer);
    const retired = group.spares.splice(0).map((spare) => this.retire(spare));
    group.release();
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
function isIntact({ stage, folder }: CellSetup): boolean {
  return stage.isIntact() && ['job', 'scratch/home', 'scratch/tmp'].every((part) => fs.existsSync(`${folder}/${part}`));
}
