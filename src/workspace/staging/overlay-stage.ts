import fs from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { LimitFunction } from 'p-limit';
import type { Snapshot, Stage } from '../../cell/stage.js';
import { type ChangeSet, isTooDeep, refuseConflict } from '../../files/change-set.js';
import { DiskTree } from '../../files/disk-tree.js';
import type { Entry } from '../../files/entry.js';
import { tickFileClock } from '../../files/file-clock.js';
import { removeTree } from '../../files/remove-tree.js';
import { createFinder, walk } from '../../files/tree.js';
import type { View } from '../../sandbox/backend.js';
import { Canary, refuseHarmedStage } from './canary.js';
import { Pin } from './pin.js';
import { readOverlay } from './read-overlay.js';

/** The kernel keeps a call's writes in an upper folder, so the cost follows what changed. */
export class OverlayStage implements Stage {
  readonly view: View;
  private readonly upper: string;
  /** What lay under each written path when `observe` first saw it. */
  private readonly sighted = new Map<string, Entry | undefined>();
  private readonly canary: Canary;
  private readonly pin: Pin;
  private merged?: number;
  private start?: { snapshot: Snapshot; since: number };

  /** `unmounts` lets one overlay go at a time: each syncs the disk, and takes a thread of Node's pool meanwhile. */
  constructor(
    private readonly folder: string,
    lowers: [string, ...string[]],
    private readonly unmounts: LimitFunction,
  ) {
    this.upper = `${folder}/upper`;
    fs.mkdirSync(`${folder}/work`, { recursive: true });
    fs.mkdirSync(this.upper);
    fs.chmodSync(this.upper, fs.statSync(lowers[0]).mode);
    this.view = { kind: 'overlay', lowers, upper: { folder: this.upper, work: `${folder}/work` } };
    this.canary = new Canary(folder);
    this.canary.plant();
    this.pin = new Pin(lowers[0]);
  }

  isIntact(): boolean {
    return this.pin.holds() && !this.isHarmed();
  }

  /** The descriptor outlives the cell. It shows what the upper folder hides, and keeps the unmount off the call. */
  attach(mounted: string): void {
    this.merged = fs.openSync(mounted, fs.constants.O_RDONLY | fs.constants.O_DIRECTORY);
  }

  async begin(snapshot: Snapshot): Promise<void> {
    this.start = { snapshot, since: await tickFileClock(this.folder) };
  }

  async observe(): Promise<void> {
    if (!this.start) return;
    const find = createFinder(this.start.snapshot.open());
    await walk(new DiskTree(this.upper, false), '', (path) => {
      if (!this.sighted.has(path)) this.sighted.set(path, find(path));
      return !isTooDeep({ path });
    });
  }

  async collect(): Promise<ChangeSet> {
    if (!this.start || this.merged === undefined) return { changes: [] };
    const { snapshot, since } = this.start;
    if (process.geteuid?.() !== 0 && (fs.fstatSync(this.merged).mode & 0o700) !== 0o700)
      fs.fchmodSync(this.merged, 0o700);
    const layers = {
      base: snapshot.open(),
      upper: new DiskTree(this.upper),
      merged: new DiskTree(`/proc/self/fd/${this.merged}`),
    };
    const changes = await readOverlay(layers, since, this.sighted);
    if (this.isHarmed()) throw refuseHarmedStage();
    if (changes.length > 0 && !this.pin.holds()) throw refuseConflict(changes.map(({ path }) => path));
    return { changes, since };
  }

  async dispose(): Promise<void> {
    const { merged } = this;
    this.merged = undefined;
    this.pin.release();
    try {
      await setImmediate();
      await removeTree(this.folder);
    } finally {
      if (merged !== undefined) await this.unmounts(() => promisify(fs.close)(merged));
    }
  }

  private isHarmed(): boolean {
    // The kernel makes a folder of its own in `work` as it mounts.
    const work = `${this.folder}/work${this.merged === undefined ? '' : '/work'}`;
    return !this.canary.isPresent() || !fs.existsSync(this.upper) || !fs.existsSync(work);
  }
}
