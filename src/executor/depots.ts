import fs from 'node:fs';
import { Depot } from './depot.js';

/** An executor's depots, one for each state folder that its contexts use. */
export class Depots {
  private readonly current = new Map<string, Promise<Depot>>();
  private readonly unfinished = new Set<Depot>();

  async use<T>(stateDir: string, work: (depot: Depot) => Promise<T>): Promise<T> {
    const opening = this.current.get(stateDir) ?? this.open(stateDir);
    const depot = await opening;
    // Someone may have cleared the state folder.
    if (!depot.lifetime.isOpen || !fs.existsSync(depot.runtime.folder)) {
      if (this.current.get(stateDir) === opening) this.current.delete(stateDir);
      return this.use(stateDir, work);
    }
    const release = depot.hold();
    try {
      return await work(depot);
    } finally {
      release();
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.unfinished].map((depot) => depot.lifetime.end()));
  }

  private open(stateDir: string): Promise<Depot> {
    const forget = (): boolean => this.current.get(stateDir) === opening && this.current.delete(stateDir);
    const opening: Promise<Depot> = Depot.open(stateDir).then((depot) => {
      this.unfinished.add(depot);
      void depot.lifetime.ended.then(() => [forget(), this.unfinished.delete(depot)]);
      return depot;
    });
    opening.catch(forget);
    this.current.set(stateDir, opening);
    return opening;
  }
}
