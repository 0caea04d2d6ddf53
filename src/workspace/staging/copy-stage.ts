import fs from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import type { Snapshot, Stage } from '../../cell/stage.js';
import type { Change, ChangeSet } from '../../files/change-set.js';
import { DiskTree } from '../../files/disk-tree.js';
import type { View } from '../../sandbox/backend.js';
import type { Claim, StandIns } from '../../state/stand-ins.js';
import { refuseHarmedStage } from './canary.js';
import type { Mirror } from './mirror.js';
import type { MirrorPool } from './mirror-pool.js';

interface Terms {
  writable: boolean;
  announcesLinks: boolean;
  /** Given if the cell sees the mirror at the host's path, and can follow it to another. */
  standIns?: StandIns;
}

/** A call works on a mirror of the directory. It needs nothing of the kernel. */
export class CopyStage implements Stage {
  private snapshot?: Snapshot;
  private claim?: Claim;
  /** What separates the mirror from its index; undefined while that is not known. */
  private touched?: Change[] = [];

  constructor(
    readonly mirror: Mirror,
    private readonly pool: MirrorPool,
    private readonly terms: Terms,
  ) {
    fs.mkdirSync(mirror.tree.root, { recursive: true });
  }

  get view(): View {
    return { kind: 'bind', source: this.root, writable: this.terms.writable };
  }

  /** Whatever else has happened to the mirror, `begin` repairs. */
  isIntact(): boolean {
    return fs.existsSync(this.root);
  }

  /** The host writes to a mirror only in its own lease. After a cleaner, the lasting path could lead anywhere. */
  async begin(snapshot: Snapshot, workingDir: string): Promise<void> {
    const { mirror } = this;
    const { standIns, announcesLinks } = this.terms;
    this.snapshot = snapshot;
    this.touched = undefined;
    await mirror.sync(snapshot.open(), standIns?.locate(mirror.sandboxDir) ?? workingDir, announcesLinks);
    this.claim = await standIns?.claim(mirror.sandboxDir, mirror.holder);
    if (standIns && !this.claim) await mirror.relink(snapshot.open(), workingDir);
    this.touched = [];
  }

  isCostly(): boolean {
    return this.mirror.isLarge;
  }

  markStarted(): void {
    this.touched = undefined;
  }

  async collect(): Promise<ChangeSet> {
    if (!this.snapshot) return { changes: [] };
    const copy = new DiskTree(this.root);
    const isLost = (): boolean => this.claim?.holds() === false;
    // A read-only mirror is looked at too: with no isolation, nothing kept the tool from writing to it.
    if (!isLost()) this.touched = await this.mirror.listTouched(this.snapshot.open(), copy);
    if (!this.terms.writable) return { changes: [] };
    if (!this.touched || this.mirror.isHarmed(this.touched, copy) || isLost()) throw refuseHarmedStage();
    return { changes: this.touched.slice() };
  }

  dispose(): Promise<void> {
    const { touched, mirror } = this;
    // At once, since the next call may come in this turn of the event loop.
    const returning = this.claim?.release();
    return this.pool.give(mirror, async () => {
      const isBack = (await returning) !== false;
      await setImmediate();
      if (isBack && touched) await mirror.reset(touched);
      return isBack && touched !== undefined;
    });
  }

  get root(): string {
    return this.claim?.root ?? this.mirror.tree.root;
  }
}
