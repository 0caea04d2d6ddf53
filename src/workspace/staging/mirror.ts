import { basename, join } from 'node:path';
import { hasCode } from '../../base/errors.js';
import { type Change, isTooDeep } from '../../files/change-set.js';
import { DiskTree } from '../../files/disk-tree.js';
import { type Entry, isDirectory, isSameVersion } from '../../files/entry.js';
import { hashIfReadable } from '../../files/file-bytes.js';
import { tickFileClock } from '../../files/file-clock.js';
import { createPace } from '../../files/pace.js';
import { childOf, isInside, parentOf } from '../../files/paths.js';
import { removeTree } from '../../files/remove-tree.js';
import { createFinder, type Tree, walk } from '../../files/tree.js';
import { create, removeFile, setMode } from '../commit/edits.js';
import { foldCase } from '../commit/letter-case.js';
import type { PythonHelper } from '../helper/python-helper.js';
import { Canary } from './canary.js';
import { ChangeFeed, EVERYTHING } from './change-feed.js';
import { MirrorIndex, type Pair } from './mirror-index.js';
import { isOnTmpfs } from './overlay-survey.js';
import { hasSameNames } from './same-names.js';

/** Up to this many, a look at every copy before each call costs next to nothing. */
const FEW_PATHS = 64;
/** Up to this many, copying costs little, and two walks hardly more than asking a feed. */
const MAX_SMALL_PATHS = 200;

type Visit = Parameters<typeof walk>[2];

/** A private copy of a directory, with an index that tells what has to be copied again and what a call touched. */
export class Mirror {
  readonly index: MirrorIndex;
  /** The folder that holds nothing but the copy's root. It may be lent out between a `sync` and a `reset`. */
  readonly holder: string;
  readonly tree: DiskTree;
  readonly canary: Canary;
  readonly feeds: { directory: ChangeFeed; copy: ChangeFeed };
  private mayFollow = false;
  isOnTmpfs = false;
  /** Paths to look at whatever the feeds say: in the directory by the next `sync`, in the copy by `listTouched`. */
  readonly due = { directory: new Set<string>(), copy: new Set<string>() };
  workingDir = '';
  /** On the file clock: when the last `sync` began and ended. */
  private synced = { from: 0, until: 0 };

  constructor(
    readonly folder: string,
    readonly sandboxDir: string,
    helper: PythonHelper,
    pairs?: Map<string, Pair>,
  ) {
    this.index = new MirrorIndex(sandboxDir, pairs);
    this.holder = join(folder, 'copy');
    // Tools see this name where nothing can be mounted, and some name their output after it.
    this.tree = new DiskTree(join(this.holder, basename(sandboxDir)));
    this.canary = new Canary(folder);
    this.feeds = {
      directory: new ChangeFeed(helper, 'directory', sandboxDir),
      copy: new ChangeFeed(helper, 'copy', sandboxDir),
    };
  }

  get isLarge(): boolean {
    return this.index.size > MAX_SMALL_PATHS;
  }

  /**
   * Brings the copy up to date. A write through a new hard link raises no event at the old name, so feeds
   * are used only for a cell that `announcesLinks`.
   */
  async sync(base: Tree, workingDir: string, announcesLinks: boolean): Promise<void> {
    const { index, tree, due } = this;
    const now = await tickFileClock(this.folder);
    const wasLarge = this.isLarge;
    this.mayFollow = announcesLinks;
    this.isOnTmpfs = isOnTmpfs(this.folder);
    await this.repair();
    this.workingDir = workingDir;
    const overlaid = base.listOverlaid?.() ?? [];
    const fed = await this.ask(this.feeds.directory, this.sandboxDir);
    const paths = [...fed, ...due.directory, ...overlaid, ...index.sharedFiles, ...index.inwardLinks];
    const hasNewLink = await this.update(base, paths, now);
    // A feed tells only of what happens after its start.
    const isNewlyFollowed = this.mayFollow && this.isLarge && !wasLarge;
    if (isNewlyFollowed) await this.ask(this.feeds.directory, this.sandboxDir);
    // Nothing says where a file's other names are.
    if (isNewlyFollowed || (hasNewLink && !paths.includes(''))) await this.update(base, EVERYTHING, now);
    due.directory = new Set(overlaid);
    setMode(tree.root, (base.stat('')?.mode ?? 0) | 0o700);
    // This has the new folders watched before the tool can write in them.
    for (const path of await this.ask(this.feeds.copy, tree.root)) due.copy.add(path);
    // Whatever the call writes from here on carries a later time than the copy it replaces.
    this.synced = { from: now, until: await tickFileClock(this.folder) };
  }

  /** For a cell that will see the copy at another path than `sync` was told. */
  async relink(base: Tree, workingDir: string): Promise<void> {
    if (this.index.inwardLinks.size > 0) await this.sync(base, workingDir, this.mayFollow);
    this.workingDir = workingDir;
  }

  close(): void {
    this.feeds.directory.close();
    this.feeds.copy.close();
  }

  /** Whether something other than the call had a hand in what `listTouched` found. */
  isHarmed(touched: Change[], copy: Tree): boolean {
    const isOlderThanCall = ({ path, after }: Change): boolean => {
      const known = this.index.get(path)?.copy;
      const entry = after?.type === 'file' && known ? copy.stat(path) : undefined;
      // A file that came with a moved folder is old too, but is another inode. One that only its digest gave away is as it was.
      if (!entry || entry.ino !== known?.ino || isSameVersion(entry, known)) return false;
      return entry.ctimeMs < this.synced.until;
    };
    return touched.length > 0 && (!this.canary.isPresent() || touched.some(isOlderThanCall));
  }

  /** What differs from the last `sync`. `copy` is where the copy is now. */
  async listTouched(base: Tree, copy: Tree): Promise<Change[]> {
    const fed = await this.ask(this.feeds.copy, copy.root);
    // If a file that the tool opened has changed with no event, no further call reads the old bytes.
    for (const path of fed) this.due.directory.add(path);
    const paths = [...this.due.copy, ...fed];
    this.due.copy.clear();
    return this.compare(base, copy, paths, true);
  }

  /** Takes out what a call touched, so that the next `sync` copies it afresh. */
  async reset(touched: Change[]): Promise<void> {
    const gone = [];
    for (const { path, before, after } of touched) {
      const pair = this.index.get(path);
      if (pair && after && isDirectory(before) && isDirectory(after)) pair.copy = { ...pair.copy, mode: after.mode };
      else gone.push(path);
      this.due.directory.add(path);
    }
    await this.forget(gone);
  }

  private async ask(feed: ChangeFeed, root: string): Promise<readonly string[]> {
    if (this.mayFollow && this.isLarge) return feed.take(root);
    feed.close();
    return EVERYTHING;
  }

  /** Drops what happened to the copy since its last call, which would pass for the next call's doing. */
  private async repair(): Promise<void> {
    const { index, tree, synced, due } = this;
    const fed = await this.ask(this.feeds.copy, tree.root);
    // It stands for copies of any age.
    const isWhole = this.canary.isPresent();
    if (!isWhole) this.canary.plant();
    const paths = isWhole ? [...due.copy, ...fed] : EVERYTHING;
    const isKnown = isWhole && synced.until > 0 && index.size > FEW_PATHS;
    due.copy.clear();
    if (paths.includes('') && isKnown && (await hasSameNames(tree, index, synced.from))) due.copy.add('');
    else await this.reset(await this.compare(tree, tree, paths, false));
  }

  /** Copies what differs at and below `paths`. Returns whether it met a hard link that the index did not know. */
  private async update(base: Tree, paths: readonly string[], now: number): Promise<boolean> {
    const { index } = this;
    const tops = index.findTops(paths);
    const seen = new Set<string>();
    let hasNewLink = false;
    await walkFrom(base, tops, (path, source) => {
      if (source.type === 'special') return false;
      seen.add(path);
      const known = index.get(path);
      if (known && this.isCurrent(known, source)) return true;
      if (source.type === 'file' && source.nlink > 1)
        hasNewLink ||= known?.source.ino !== source.ino || known.source.nlink < source.nlink;
      return this.refresh(path, source, base, now);
    });
    await this.forget(index.listFrom(tops).filter((path) => !seen.has(path)));
    return hasNewLink;
  }

  /** What differs between the copy and the index, at and below `paths`. */
  private async compare(base: Tree, copy: Tree, paths: readonly string[], isAfterCall: boolean): Promise<Change[]> {
    const { index } = this;
    const tops = index.findTops(paths);
    const find = createFinder(base);
    const changes: Change[] = [];
    const seen = new Set<string>();
    const toRead: [string, Entry][] = [];
    const note = (path: string, entry?: Entry): void => {
      const before = index.get(path)?.source;
      const current = before?.type === 'file' ? find(path) : undefined;
      const stale = before?.type === 'file' && !(current && isSameVersion(current, before));
      const after =
        entry?.target === undefined
          ? entry
          : { ...entry, target: rebase(entry.target, this.workingDir, this.sandboxDir) };
      changes.push({ path, before, after, source: entry?.type === 'file' ? copy.locate(path) : undefined, stale });
    };
    await walkFrom(copy, tops, (path, entry) => {
      const isKnown = index.get(path) !== undefined;
      if (isKnown) seen.add(path);
      if (this.isTouched(path, entry)) note(path, entry);
      else if (isAfterCall && this.needsDigest(entry)) toRead.push([path, entry]);
      return isKnown || !isTooDeep({ path });
    });
    for (const [path, entry] of toRead)
      if ((await hashIfReadable(copy.locate(path))) !== index.get(path)?.copy.sha256) note(path, entry);
    if (seen.size < index.size) for (const path of index.listFrom(tops)) if (!seen.has(path)) note(path);
    return changes;
  }

  isCurrent({ source, copy, isUnsure }: Pair, now: Entry): boolean {
    if (source.type !== now.type) return false;
    if (now.target !== undefined) return copy.target === rebase(now.target, this.sandboxDir, this.workingDir);
    if (isDirectory(now)) return copy.mode === now.mode && source.mode === now.mode;
    if (copy.sha256 === undefined && this.needsDigest(copy)) return false;
    // Each draft numbers its files from the start, so only their digests and modes tell two drafts' files apart.
    return !isUnsure && isSameVersion(source, now) && source.sha256 === now.sha256 && source.mode === now.mode;
  }

  /** On a tmpfs, a write through a mapping moves no time if the page was read first. Mapping so takes both rights. */
  private needsDigest({ type, mode }: Entry): boolean {
    return this.isOnTmpfs && type === 'file' && (mode & 0o600) === 0o600;
  }

  isTouched(path: string, entry: Entry): boolean {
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
    if (copy && this.needsDigest(copy)) copy.sha256 = await hashIfReadable(file);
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
    await this.forget([path, ...this.index.listFrom([path])]);
  }
}

/** Visits each of `tops` that the tree has, and all below it. */
export async function walkFrom(tree: Tree, tops: readonly string[], visit: Visit): Promise<void> {
  if (tops.includes('')) return walk(tree, '', visit);
  const pace = createPace();
  const find = createFinder(tree);
  for (const path of tops) {
    const entry = find(path);
    if (entry && (await visit(path, entry)) !== false && isDirectory(entry)) await walk(tree, path, visit);
    await pace();
  }
}

/** An absolute link into the sandbox has to lead into its stand-in during a call, and back afterwards. */
export function rebase(target: string, from: string, to: string): string {
  return isInside(target, from) ? to + target.slice(from.length) : target;
}
