import fs from 'node:fs';
import type { Lifetime } from '../base/lifetime.js';
import { CellFactory } from '../cell/cell-factory.js';
import { writerHelper } from '../workspace/commit/writer-helper.js';
import { StageFactory } from '../workspace/staging/stage-factory.js';

/** What makes an executor's cells and stages in one state folder. */
export interface Factories {
  cells: CellFactory;
  stages: StageFactory;
}

/** An executor's factories, one pair for each state folder that its contexts use. */
export class FactoryCache {
  private readonly current = new Map<string, Promise<Factories>>();
  private readonly unfinished = new Set<Lifetime>();

  /** `keepsProcesses`: whether any may wait between calls. */
  constructor(private readonly keepsProcesses: boolean) {}

  /** They stay open until the result is disposed of. */
  async open(stateDir: string): Promise<Factories & Disposable> {
    const opening = this.current.get(stateDir) ?? this.create(stateDir);
    const { cells, stages } = await opening;
    // Someone may have cleared the state folder.
    if (cells.lifetime.isOpen && fs.existsSync(cells.runtime.folder))
      return { cells, stages, [Symbol.dispose]: cells.hold() };
    if (this.current.get(stateDir) === opening) this.current.delete(stateDir);
    return this.open(stateDir);
  }

  async close(): Promise<void> {
    await Promise.all([...this.unfinished].map((lifetime) => lifetime.end()));
  }

  private create(stateDir: string): Promise<Factories> {
    const forget = (): boolean => this.current.get(stateDir) === opening && this.current.delete(stateDir);
    const opening: Promise<Factories> = CellFactory.open(stateDir, this.keepsProcesses).then((cells) => {
      const { lifetime } = cells;
      const stages = new StageFactory(stateDir, cells.lease);
      lifetime.onEnd(() => stages.close());
      writerHelper.keepFor(lifetime);
      this.unfinished.add(lifetime);
      void lifetime.ended.then(() => [forget(), this.unfinished.delete(lifetime)]);
      return { cells, stages };
    });
    opening.catch(forget);
    this.current.set(stateDir, opening);
    return opening;
  }
}
