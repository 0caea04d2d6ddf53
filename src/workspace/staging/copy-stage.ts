import fs from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import type { Change, ChangeSet } from '../change-set.js';
import type { Base } from '../target.js';
import type { Mirror } from './mirror.js';
import type { MirrorPool } from './mirror-pool.js';
import type { Stage, View } from './stage.js';
import { refuseHarmedStage } from './witness.js';

const MOST_CHEAP_PATHS = 200;

/** A call works on a mirror of the directory. It needs nothing of the kernel, and costs two walks. */
export class CopyStage implements Stage {
  readonly view: View;
  private base?: Base;
  /** What separates the mirror from its index; undefined while that is not known. */
  private touched?: Change[] = [];

  constructor(
    private readonly mirror: Mirror,
    private readonly pool: MirrorPool,
    private readonly writable: boolean,
  ) {
    fs.mkdirSync(mirror.tree.root, { recursive: true });
    this.view = { kind: 'bind', source: mirror.tree.root, writable };
  }

  /** Whatever else has happened to the mirror, `begin` mends. */
  isIntact(): boolean {
    return fs.existsSync(this.mirror.tree.root);
  }

  async begin(base: Base, workingDir: string): Promise<void> {
    this.base = base;
    this.touched = undefined;
    await this.mirror.sync(base.open(), workingDir);
    this.touched = [];
  }

  isCostly(): boolean {
    return this.mirror.index.size > MOST_CHEAP_PATHS;
  }

  release(): void {
    this.touched = undefined;
  }

  async collect(): Promise<ChangeSet> {
    if (!this.base) return { changes: [] };
    // A read-only mirror is walked too: with no isolation, nothing kept the tool from writing to it.
    this.touched = await this.mirror.listTouched(this.base.open());
    if (this.writable && this.mirror.isHarmed(this.touched)) throw refuseHarmedStage();
    return { changes: this.writable ? this.touched.slice() : [] };
  }

  dispose(): Promise<void> {
    const { touched, mirror } = this;
    return this.pool.give(mirror, async () => {
      await setImmediate();
      if (touched) await mirror.reset(touched);
      return touched !== undefined;
    });
  }
}
