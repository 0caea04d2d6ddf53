import fs from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { InlineToolError } from '../../base/errors.js';
import { Lifetime } from '../../base/lifetime.js';
import type { Snapshot } from '../../cell/stage.js';
import type { Change, ChangeSet } from '../../files/change-set.js';
import { type Entry, isSameContent, isSameVersion } from '../../files/entry.js';
import { createPace } from '../../files/pace.js';
import { byPath } from '../../files/paths.js';
import { removeTree } from '../../files/remove-tree.js';
import { createFinder, type Tree } from '../../files/tree.js';
import { checkConflicts, matches } from '../commit/conflicts.js';
import { isSound, refuseDamaged } from '../commit/damage.js';
import { create, removeFile } from '../commit/edits.js';
import { toContent } from '../commit/record.js';
import type { Target } from '../target.js';
import type { Workspace } from '../workspace.js';
import { type DraftChange, DraftTree, type Manifest } from './draft-tree.js';
import { buildLayer, isLayerWhole } from './layer.js';

type Update = Change & Pick<DraftChange, 'isTimeOnly'>;

const CLOSED = 'The draft has been committed or discarded; start a new one.';

/** What is behind a Draft: a list of changes in memory, and their bytes in the context's lease. */
export class DraftStore implements Target {
  readonly lifetime: Lifetime;
  readonly disk: Tree;
  private manifest = new Map<string, DraftChange>();
  /** While this is set, a call may hold the manifest, which is then copied and not changed. */
  private latest?: Snapshot;
  private readonly queue = pLimit(1);
  /** What earlier states used, kept until no call can still be looking at it. */
  private readonly outdated: (() => unknown)[] = [];
  private count = 0;
  private isSealed = false;

  constructor(
    readonly workspace: Workspace,
    private readonly folder: string,
  ) {
    this.disk = workspace.snapshot().open();
    this.lifetime = new Lifetime(CLOSED, workspace.lifetime);
    const forget = workspace.lifetime.onEnd(() => this.lifetime.end());
    this.lifetime.onEnd(async () => {
      forget();
      this.retireSnapshot();
      await this.dropOutdated();
      await removeTree(folder);
    });
  }

  list(): DraftChange[] {
    return [...this.manifest.values()].filter(({ isTimeOnly }) => !isTimeOnly).sort(byPath);
  }

  snapshot(): Snapshot {
    this.dropStaleTimes();
    return (this.latest ??= this.describe(this.manifest));
  }

  edit<T>(work: (tree: Tree, apply: (set: ChangeSet) => Promise<void>) => Promise<T>): Promise<T> {
    return this.queue(() => {
      if (this.isSealed) throw new InlineToolError('closed', CLOSED);
      this.dropStaleTimes();
      const tree = new DraftTree(this.disk, this.manifest);
      return work(tree, (set) => this.apply(set, tree));
    });
  }

  /** Hands the changes to `land`. If that succeeds, an edit that was waiting its turn is refused and not lost. */
  seal<T>(land: (set: Required<Pick<ChangeSet, 'changes' | 'times'>>) => Promise<T>): Promise<T> {
    return this.edit(async () => {
      const changes = this.list();
      const pace = createPace();
      for (const { path, after, source } of changes) {
        if (after && source && !(await isSound(source, after))) throw refuseDamaged(path, source);
        await pace();
      }
      const result = await land({ changes, times: [...this.manifest.values()].filter(({ isTimeOnly }) => isTimeOnly) });
      this.isSealed = true;
      return result;
    });
  }

  private describe(manifest: Manifest): Snapshot {
    const open = (): Tree => new DraftTree(this.disk, manifest);
    if (manifest.size === 0) return { open };
    const lifetime = new Lifetime();
    const inTurn = pLimit(1);
    let layer: string | undefined;
    const build = async (mknod: string): Promise<string> => {
      if (layer !== undefined && (await isLayerWhole(layer, manifest, open()))) return layer;
      const folder = join(this.folder, String(++this.count));
      lifetime.onEnd(() => removeTree(folder));
      return (layer = await buildLayer(folder, manifest, open(), mknod));
    };
    return { open, layer: { lifetime, build: (mknod) => inTurn(build, mknod) } };
  }

  private async apply(set: ChangeSet, tree: Tree): Promise<void> {
    const changes = await checkConflicts(set.changes, tree);
    const updates = await this.store([...changes, ...this.acceptTimes(set.times ?? [], tree)]);
    if (this.latest) this.manifest = new Map(this.manifest);
    this.retireSnapshot();
    for (const { change, isVoid } of updates) {
      const unused = [this.manifest.get(change.path)?.source, isVoid ? change.source : undefined];
      for (const file of unused) if (file) this.outdated.push(() => removeFile(file));
      if (isVoid) this.manifest.delete(change.path);
      else this.manifest.set(change.path, change);
    }
    // The edit has happened. What cannot be removed now goes with the draft.
    if (this.lifetime.workCount <= 1) await this.dropOutdated().catch(() => undefined);
  }

  /** A new time is no conflict: it is dropped where the file has changed meanwhile. */
  private acceptTimes(times: Change[], tree: Tree): Update[] {
    const find = createFinder(tree);
    return times.flatMap((change) => {
      const [current, known] = [find(change.path), this.manifest.get(change.path)];
      if (!current || !change.before || !change.after || !isSameVersion(current, change.before)) return [];
      const after = { ...change.after, uid: current.uid, gid: current.gid };
      return [{ ...change, after, hidden: known?.hidden, isTimeOnly: known ? known.isTimeOnly : true }];
    });
  }

  /** A file that the draft has only touched goes on following the directory. */
  private dropStaleTimes(): void {
    const findOnDisk = createFinder(this.disk);
    const stale = [...this.manifest.values()].filter(({ path, before, isTimeOnly }) => {
      const current = isTimeOnly && findOnDisk(path);
      return isTimeOnly && !(current && before && isSameVersion(current, before));
    });
    if (stale.length === 0) return;
    this.manifest = new Map(this.manifest);
    this.retireSnapshot();
    for (const { path, source } of stale) {
      this.manifest.delete(path);
      if (source) this.outdated.push(() => removeFile(source));
    }
  }

  /** Copies the bytes in. Nothing of the draft changes until all of them are there. */
  private async store(changes: Update[]): Promise<{ change: DraftChange; isVoid: boolean }[]> {
    const pace = createPace();
    const findOnDisk = createFinder(this.disk);
    const updates = [];
    fs.mkdirSync(this.folder, { recursive: true });
    for (const { path, before: previous, after, source, hidden, isTimeOnly } of changes) {
      const { before } = this.manifest.get(path) ?? { before: previous };
      const ino = -++this.count;
      const copy = after?.type === 'file' ? join(this.folder, String(-ino)) : undefined;
      if (after && copy) await create(copy, after, source);
      const isVoid = !isTimeOnly && (await this.leadsBack({ path, before, after }, findOnDisk(path)));
      const entry = after && { ...after, ino, ctimeMs: 0, birthtimeMs: 0, nlink: 1 };
      const storedMs = copy === undefined ? undefined : fs.statSync(copy).mtimeMs;
      updates.push({ change: { path, before, after: entry, source: copy, storedMs, hidden, isTimeOnly }, isVoid });
      await pace();
    }
    return updates;
  }

  /** Whether a path has come back to what the directory had, and still has. */
  private async leadsBack({ path, before, after }: Change, onDisk: Entry | undefined): Promise<boolean> {
    if (!before || !after) return before === after;
    if (isSameContent(before, after)) return true;
    if (before.sha256 !== undefined || !onDisk || !isSameVersion(onDisk, before)) return false;
    return matches(this.disk, path, onDisk, toContent(after));
  }

  private retireSnapshot(): void {
    const lifetime = this.latest?.layer?.lifetime;
    if (lifetime) this.outdated.push(() => lifetime.end());
    this.latest = undefined;
  }

  private async dropOutdated(): Promise<void> {
    for (const drop of this.outdated.splice(0)) await drop();
  }
}
