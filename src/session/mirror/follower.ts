import fs from 'node:fs';
import { hasCode } from '../../base/errors.js';
import type { AnchoredTree } from '../../files/anchored-tree.js';
import { type Entry, isDirectory, isSameTime } from '../../files/entry.js';
import { hashIfReadable } from '../../files/file-bytes.js';
import { tickFileClock } from '../../files/file-clock.js';
import { createPace } from '../../files/pace.js';
import { createAncestorSearch } from '../../files/paths.js';
import type { Tree } from '../../files/tree.js';
import { EVERYTHING } from '../../workspace/staging/change-feed.js';
import { type Mirror, rebase, walkFrom } from '../../workspace/staging/mirror.js';
import { overwriteFile, placeAnew, placeFolder } from './place.js';
import type { Survey } from './survey.js';

/** What a read of the directory meets when the host changes a path under it. Its feed tells of that. */
const RACES = ['ENOENT', 'ENOTDIR', 'ELOOP', 'conflict'];

/**
 * One pass that makes a live mirror what its directory is. Each path that a call has `touched` gets the directory's
 * state, which it has already if it landed. A path with writes that no call has collected is left alone.
 */
export class Follower {
  /** The files that lost what the session had written, and those that lost a name, as they were. */
  readonly takenBack: { path: string; entry: Entry }[] = [];
  readonly unlinked = new Map<number, { path: string; entry: Entry }>();
  private nowMs?: number;

  constructor(
    private readonly mirror: Mirror,
    private readonly base: Tree,
    private readonly copy: AnchoredTree,
    private touched: Survey['touched'],
    private readonly beforeWriting: () => void,
  ) {}

  async follow(): Promise<void> {
    const { mirror, base, copy } = this;
    const { index, due } = mirror;
    const overlaid = base.listOverlaid?.() ?? [];
    const fed = await mirror.feeds.directory.take(mirror.sandboxDir);
    const tops = index.findTops([...fed, ...due.directory, ...overlaid, ...index.sharedFiles, ...this.touched.keys()]);
    due.directory = new Set(overlaid);
    try {
      // No tool can replace the root. A feed answers with everything once its mode has changed.
      if (tops.includes('')) fs.chmodSync(copy.root, (base.stat('')?.mode ?? 0) | 0o700);
      const hasNewLink = await this.update(tops);
      this.touched = new Map();
      // Nothing says where a file's other names are.
      if (hasNewLink && !tops.includes('')) await this.update(EVERYTHING);
    } catch (error) {
      due.directory.add('');
      throw error;
    }
    // Whatever the session writes from here on carries a later time than the copy it replaces.
    if (this.nowMs !== undefined) await tickFileClock(mirror.folder);
  }

  /** Returns whether it met a hard link that the index did not know. */
  private async update(tops: readonly string[]): Promise<boolean> {
    const { mirror, touched } = this;
    const [seen, skipped] = [new Set<string>(), new Set<string>()];
    let hasNewLink = false;
    await walkFrom(this.base, tops, async (path, source) => {
      if (source.type === 'special') return false;
      seen.add(path);
      const known = mirror.index.get(path);
      if (known && !touched.has(path) && mirror.isCurrent(known, source)) return true;
      if (source.type === 'file' && source.nlink > 1)
        hasNewLink ||= known?.source.ino !== source.ino || known.source.nlink < source.nlink;
      if (await this.refresh(path, source)) return true;
      if (isDirectory(source)) skipped.add(path);
      mirror.due.directory.add(path);
      return false;
    });
    const isBelowSkipped = createAncestorSearch((folder) => skipped.has(folder) || undefined);
    await this.dropAll(
      [...mirror.index.listFrom(tops), ...touched.keys()].filter((path) => !seen.has(path) && !isBelowSkipped(path)),
    );
    return hasNewLink;
  }

  /** Returns whether the path is in order now, or at least a folder that can be entered. */
  private async refresh(path: string, source: Entry): Promise<boolean> {
    const { mirror, copy, touched } = this;
    const nowMs = await this.begin();
    const current = copy.stat(path);
    const last = touched.has(path) ? touched.get(path) : mirror.index.get(path)?.copy;
    // What has landed stays as it was seen, so that a later write still shows.
    let entry = (await this.isLike(path, source, last)) ? last : undefined;
    if (!entry && this.isPending(path, current)) {
      mirror.due.directory.add(path);
      return [current, last, source].every(isDirectory);
    }
    const needsTime = entry?.type === 'file' && !isSameTime(source, entry) && current?.ctimeMs === entry.ctimeMs;
    if (!entry && current && touched.get(path)?.type === 'file') this.takenBack.push({ path, entry: current });
    if (!entry || needsTime) entry = (await this.write(path, source, current).catch(unlessRaced)) ?? entry;
    if (!entry) {
      // The next call sees what is there as the session's own change.
      mirror.due.copy.add(path);
      return false;
    }
    if (!isDirectory(entry)) for (const each of mirror.index.listFrom([path])) mirror.index.delete(each);
    const isUnsure = source.type === 'file' && source.ctimeMs >= nowMs - (source.ctimeMs % 1000 === 0 ? 2000 : 0);
    mirror.index.set(path, { source, copy: entry, isUnsure });
    if (isUnsure) mirror.due.directory.add(path);
    return true;
  }

  /** Returns the mirror's new entry, or nothing if a process of the session got in the way. */
  private async write(path: string, source: Entry, current: Entry | undefined): Promise<Entry | undefined> {
    const { copy, mirror, base, touched } = this;
    if (current && isDirectory(current) !== isDirectory(source)) {
      if (!touched.has(path)) await this.dropAll(mirror.index.listFrom([path]));
      else await this.remove(path, current);
      if (copy.stat(path)) return undefined;
    }
    if (isDirectory(source)) placeFolder(copy, path, source.mode);
    else if (
      source.type !== 'file' ||
      current?.nlink !== 1 ||
      !(await overwriteFile(copy, path, source, base.locate(path)))
    ) {
      const target = source.target && rebase(source.target, mirror.sandboxDir, mirror.workingDir);
      await placeAnew(copy, path, { ...source, target }, base.locate(path), `${mirror.folder}/next`);
      if (current?.type === 'file') this.unlinked.set(current.ino, { path, entry: current });
    }
    const entry = copy.stat(path);
    if (entry?.type !== source.type) return undefined;
    return source.type === 'file'
      ? { ...entry, sha256: source.sha256 ?? (await hashIfReadable(base.locate(path))) }
      : entry;
  }

  /** For paths that the directory lacks. */
  private async dropAll(paths: string[]): Promise<void> {
    const { mirror, copy, touched } = this;
    const pace = createPace();
    for (const path of [...new Set(paths)].sort().reverse()) {
      await this.begin();
      // After a deletion that has landed, what is there is new.
      const current = touched.has(path) && !touched.get(path) ? undefined : copy.stat(path);
      if (current?.type === 'file' && touched.has(path)) this.takenBack.push({ path, entry: current });
      if (current && !this.isPending(path, current)) await this.remove(path, current);
      if (current && !touched.has(path) && copy.stat(path)) mirror.due.directory.add(path);
      else mirror.index.delete(path);
      await pace();
    }
  }

  /** A folder that only the host has removed stays while it holds what no call has collected. */
  private async remove(path: string, entry: Entry): Promise<void> {
    if (entry.type === 'file') this.unlinked.set(entry.ino, { path, entry });
    if (isDirectory(entry) && !this.touched.has(path)) this.copy.removeFolder(path);
    else await this.copy.remove(path);
  }

  /** Whether the mirror's entry, when it was last seen, had the directory's content. */
  private async isLike(path: string, source: Entry, last: Entry | undefined): Promise<boolean> {
    const { sandboxDir, workingDir } = this.mirror;
    if (source.type !== last?.type) return false;
    if (source.target !== undefined) return last.target === rebase(source.target, sandboxDir, workingDir);
    if (isDirectory(source)) return source.mode === last.mode;
    if (last.sha256 === undefined || source.size !== last.size || (source.mode & 0o777) !== last.mode) return false;
    return last.sha256 === (source.sha256 ?? (await hashIfReadable(this.base.locate(path))));
  }

  private isPending(path: string, current: Entry | undefined): boolean {
    const known = this.mirror.index.get(path)?.copy;
    if (this.touched.has(path)) return false;
    if (!current || !known) return current !== known;
    // Taking one of a file's names moves the `ctime` of the others.
    const isOurs = known.nlink > 1 && this.unlinked.has(current.ino);
    return this.mirror.isTouched(path, isOurs ? { ...current, ctimeMs: known.ctimeMs } : current);
  }

  private async begin(): Promise<number> {
    this.beforeWriting();
    return (this.nowMs ??= await tickFileClock(this.mirror.folder));
  }
}

function unlessRaced(error: unknown): undefined {
  if (!hasCode(error, ...RACES)) throw error;
}
