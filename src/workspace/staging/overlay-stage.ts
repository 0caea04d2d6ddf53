import fs from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { LimitFunction } from 'p-limit';
import type { ChangeSet } from '../change-set.js';
import { tickFileClock } from '../state/file-clock.js';
import type { Base } from '../target.js';
import { DiskTree } from '../tree/disk-tree.js';
import type { Entry } from '../tree/entry.js';
import { removeTree } from '../tree/remove-tree.js';
import { createFinder, walk } from '../tree/tree.js';
import { readOverlay } from './read-overlay.js';
import type { Stage, View } from './stage.js';

/** The kernel keeps a call's writes in an upper folder, so the cost follows what changed. */
export class OverlayStage implements Stage {
  readonly view: View;
  private readonly upper: string;
  /** What lay under each written path when `measure` first saw it. */
  private readonly sighted = new Map<string, Entry | undefined>();
  private merged?: number;
  private start?: { base: Base; since: number };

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
  }

  /** The descriptor outlives the cell. It shows what the upper folder hides, and keeps the unmount off the call. */
  attach(mounted: string): void {
    this.merged = fs.openSync(mounted, fs.constants.O_RDONLY | fs.constants.O_DIRECTORY);
  }

  async begin(base: Base): Promise<void> {
    this.start = { base, since: await tickFileClock(this.folder) };
  }

  async measure(): Promise<number> {
    if (!this.start) return 0;
    const find = createFinder(this.start.base.open());
    let bytes = 0;
    await walk(new DiskTree(this.upper, false), '', (path, entry) => {
      if (entry.type === 'file') bytes += entry.size;
      if (!this.sighted.has(path)) this.sighted.set(path, find(path));
      return true;
    });
    return bytes;
  }

  async collect(): Promise<ChangeSet> {
    if (!this.start || this.merged === undefined) return { changes: [] };
    const { base, since } = this.start;
    if (process.geteuid?.() !== 0 && (fs.fstatSync(this.merged).mode & 0o700) !== 0o700)
      fs.fchmodSync(this.merged, 0o700);
    const layers = {
      base: base.open(),
      upper: new DiskTree(this.upper),
      merged: new DiskTree(`/proc/self/fd/${this.merged}`),
    };
    return { changes: await readOverlay(layers, since, this.sighted), since };
  }

  async dispose(): Promise<void> {
    const { merged } = this;
    this.merged = undefined;
    try {
      await setImmediate();
      await removeTree(this.folder);
    } finally {
      if (merged !== undefined) await this.unmounts(() => promisify(fs.close)(merged));
    }
  }
}
