import { basename, join } from 'node:path';
import { hasCode } from '../../base/errors.js';
import { type Change, isTooDeep } from '../../files/change-set.js';
import { DiskTree } from '../../files/disk-tree.js';
import { type Entry, isDirectory, isSameVersion } from '../../files/entry.js';
import { tickFileClock } from '../../files/file-clock.js';
import { createPace } from '../../files/pace.js';
import { childOf, isInside, parentOf } from '../../files/paths.js';
import { removeTree } from '../../files/remove-tree.js';
import { createFinder, type Tree, walk } from '../../files/tree.js';
import { create, removeFile, setMode } from '../commit/edits.js';
import { foldCase } from '../commit/letter-case.js';
import { Canary } from './canary.js';

/** Up to this many, a look at every copy before each call costs next to nothing. */
const FEW_PATHS = 64;

/** A path as it was in the directory, and as its copy was left. */
export interface Pair {
  source: Entry;
  copy: Entry;
  /** The source changed so recently that a second change might carry the same time. */
  isUnsure?: boolean;
}

/** A private copy of a directory, with an index that tells what has to be copied again and what a call touched. */
export class Mirror {
  readonly tree: DiskTree;
  private readonly canary: Canary;
  private workingDir = '';
  /** On the file clock: when the last `sync` began and ended. */
  private synced = { from: 0, until: 0 };

  constructor(
    readonly folder: string,
    readonly sandboxDir: string,
    readonly index = new Map<string, Pair>(),
  ) {
    // Tools see this name where nothing can be mounted, and some name their output after it.
    this.tree = new DiskTree(join(folder, 'copy', basename(sandboxDir)));
    this.canary = new Canary(folder);
  }

  /** Brings the copy up to date with one walk of the source. */
  async sync(base: Tree, workingDir: string): Promise<void> {
    const { index, tree } = this;
    const now = await tickFileClock(this.folder);
    await this.repair();
    this.workingDir = workingDir;
    const seen = new Set<string>();
    await walk(base, '', (path, source) => {
      if (source.type === 'special') return false;
      seen.add(path);
      const known = index.get(path);
      if (known && this.isCurrent(known, source)) return true;
      return this.refresh(path, source, base, now);
    });
    if (seen.size < index.size) await this.forget([...index.keys()].filter((path) => !seen.has(path)));
    setMode(tree.root, (base.stat('')?.mode ?? 0) | 0o700);
    // Whatever the call writes from here on carries a later time than the copy it replaces.
    this.synced = { from: now, until: await tickFileClock(this.folder) };
  }

  /** Whether something other than the call had a hand in what `listTouched` found. */
  isHarmed(touched: Change[]): boolean {
    const isOlderThanCall = ({ path, after }: Change): boolean => {
      const entry = after?.type === 'file' && this.index.has(path) ? this.tree.stat(path) : undefined;
      // A file that came with a moved folder is old too, but is another inode.
      return entry !== undefined && entry.ino === this.index.get(path)?.copy.ino && entry.ctimeMs < this.synced.until;
    };
    return touched.length > 0 && (!this.canary.isPresent() || touched.some(isOlderThanCall));
  }

  /** What differs from the last `sync`, with one walk of the copy. */
  async listTouched(base: Tree): Promise<Change[]> {
    const { index, tree } = this;
    const find = createFinder(base);
    const changes: Change[] = [];
    const seen = new Set<string>();
    const note = (path: string, entry?: Entry): void => {
      const before = index.get(path)?.source;
      const current = before?.type === 'file' ? find(path) : undefined;
      const stale = before?.type === 'file' && !(current && isSameVersion(current, before));
      const after =
        entry?.target === undefined
          ? entry
          : { ...entry, target: rebase(entry.target, this.workingDir, this.sandboxDir) };
      changes.push({ path, before, after, source: entry?.type === 'file' ? tree.locate(path) : undefined, stale });
    };
    await walk(tree, '', (path, entry) => {
      if (index.has(path)) seen.add(path);
      if (this.isTouched(path, entry)) note(path, entry);
      return index.has(path) || !isTooDeep({ path });
    });
    if (seen.size < index.size) for (const path of index.keys()) if (!seen.has(path)) note(path);
    return changes;
  }

  /** Takes out what a call touched, so that the next `sync` copies it afresh. */
  async reset(touched: Change[]): Promise<void> {
    const gone = [];
    for (const { path, before, after } of touched) {
      const pair = this.index.get(path);
      if (pair && after && isDirectory(before) && isDirectory(after)) pair.copy = { ...pair.copy, mode: after.mode };
      else gone.push(path);
    }
    await this.forget(gone);
  }

  /** Drops what happened to the copy since its last call, which would pass for the next call's doing. */
  private async repair(): Promise<void> {
    const isKnown = this.synced.until > 0 && this.index.size > FEW_PATHS;
    // It stands for copies of any age.
    if (!this.canary.isPresent()) this.canary.plant();
    else if (isKnown && (await this.hasSameNames())) return;
    await this.reset(await this.listTouched(this.tree));
  }

  /** Costs a look at each folder, whose time moves when a name in it comes or goes. */
  private async hasSameNames(): Promise<boolean> {
    const pace = createPace();
    const unmet = new Map<string, Set<string>>();
    const visit = (folder: string): boolean => {
      const entry = this.tree.stat(folder);
      if (entry?.type !== 'directory') return false;
      if (entry.ctimeMs >= this.synced.from) unmet.set(folder, new Set(this.tree.list(folder)));
      return true;
    };
    if (!visit('')) return false;
    // The index has a folder before all that it holds.
    for (const [path, { copy }] of this.index) {
      if (unmet.get(parentOf(path))?.delete(path.slice(path.lastIndexOf('/') + 1)) === false) return false;
      if (!isDirectory(copy)) continue;
      if (!visit(path)) return false;
      await pace();
    }
    return [...unmet.values()].every((names) => names.size === 0);
  }

  private isCurrent({ source, copy, isUnsure }: Pair, now: Entry): boolean {
    if (source.type !== now.type) return false;
    if (now.target !== undefined) return copy.target === rebase(now.target, this.sandboxDir, this.workingDir);
    return isDirectory(now)
      ? copy.mode === now.mode && source.mode === now.mode
      : !isUnsure && isSameVersion(source, now);
  }

  private isTouched(path: string, entry: Entry): boolean {
    const copy = this.index.get(path)?.copy;
    if (copy?.type !== entry.type) return true;
    return isDirectory(entry) ? copy.mode !== entry.mode : !isSameVersion(copy, entry);
  }

  private async refresh(path: string, given: Entry, base: Tree, now: number): Promise<boolean> {
    const file = this.tree.locate(path);
    const known = this.index.get(path);
    let source = given;
    if (isDirectory(source) && isDirectory(known?.copy)) setMode(file, source.mode);
    else {
      if (known) await this.remove(path);
      const target = source.target === undefined ? undefined : rebase(source.target, this.sandboxDir, this.workingDir);
      const own = { ...source, target, uid: process.geteuid?.() ?? 0, gid: process.getegid?.() ?? 0 };
      try {
        await create(file, isDirectory(own) ? own : { ...own, mode: own.mode & 0o777 }, base.locate(path));
      } catch (error) {
        if (hasCode(error, 'EEXIST') && (await this.removeNamesake(path, base)))
          return this.refresh(path, given, base, now);
        if (hasCode(error, 'EEXIST')) throw error;
        removeFile(file);
        // Deleted or replaced under the walk: the next one will find what is there.
        if (hasCode(error, 'ENOENT', 'ENOTDIR', 'ELOOP', 'conflict')) return false;
        if (!hasCode(error, 'EACCES')) throw error;
        await create(file, { ...own, mode: 0 });
      }
      // Reading a file that its owner may not read moved its `ctime`.
      if (!(source.mode & 0o400)) source = base.stat(path) ?? source;
    }
    const copy = this.tree.stat(path);
    // Some file systems keep whole seconds, and FAT keeps even ones.
    const isUnsure = source.ctimeMs >= now - (source.ctimeMs % 1000 === 0 ? 2000 : 0);
    if (copy) this.index.set(path, { source, copy, isUnsure });
    return true;
  }

  private async forget(paths: string[]): Promise<void> {
    const pace = createPace();
    const find = createFinder(this.tree);
    for (const path of paths) {
      // A link may stand where the path's folder was, and must not be followed.
      if (find(path)) await removeTree(this.tree.locate(path));
      this.index.delete(path);
      await pace();
    }
  }

  /** Where letter case is ignored, the copy of a file that was renamed to another case is in the way of the new one. */
  private async removeNamesake(path: string, base: Tree): Promise<boolean> {
    const folder = parentOf(path);
    const name = this.tree.list(folder).find((each) => foldCase(childOf(folder, each)) === foldCase(path));
    if (name === undefined || base.list(folder).includes(name)) return false;
    await this.remove(childOf(folder, name));
    return true;
  }

  /** Takes a path out with all that the index knows below it. */
  private async remove(path: string): Promise<void> {
    const below: string[] = [];
    if (isDirectory(this.index.get(path)?.copy)) await walk(this.tree, path, (each) => below.push(each) > 0);
    await this.forget([path, ...below]);
  }
}

/** An absolute link into the sandbox has to lead into its stand-in during a call, and back afterwards. */
function rebase(target: string, from: string, to: string): string {
  return isInside(target, from) ? to + target.slice(from.length) : target;
}
