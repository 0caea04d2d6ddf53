import fs from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import type { Snapshot, Stage } from '../../cell/stage.js';
import type { Change, ChangeSet } from '../../files/change-set.js';
import type { View } from '../../sandbox/backend.js';
import { refuseHarmedStage } from './canary.js';
import type { Mirror } from './mirror.js';
import type { MirrorPool } from './mirror-pool.js';

const MAX_CHEAP_PATHS = 200;

/** A call works on a mirror of the directory. It needs nothing of the kernel, and costs two walks. */
export class CopyStage implements Stage {
  readonly view: View;
  private snapshot?: Snapshot;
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

  /** Whatever else has happened to the mirror, `begin` repairs. */
  isIntact(): boolean {
    return fs.existsSync(this.mirror.tree.root);
  }

  async begin(snapshot: Snapshot, workingDir: string): Promise<void> {
    this.snapshot = snapshot;
    this.touched = undefined;
    await this.mirror.sync(snapshot.open(), workingDir);
    this.touched = [];
  }

  isCostly(): boolean {
    return this.mirror.index.size > MAX_CHEAP_PATHS;
  }

  markStarted(): void {
    this.touched = undefined;
  }

  async collect(): Promise<ChangeSet> {
    if (!this.snapshot) return { changes: [] };
    // A read-only mirror is walked too: with no isolation, nothing kept the tool from writing to it.
    this.touched = await this.mirror.listTouched(this.snapshot.open());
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
