import fs from 'node:fs';
import { hasCode } from '../../base/errors.js';
import type { AnchoredTree } from '../../files/anchored-tree.js';
import { type Entry, isDirectory } from '../../files/entry.js';
import { hashIfReadable, overwriteBytes } from '../../files/file-bytes.js';
import { tickFileClock } from '../../files/file-clock.js';
import { createPace } from '../../files/pace.js';
import { encodePath } from '../../files/paths.js';
import type { Tree } from '../../files/tree.js';
import { create, removeFile } from '../../workspace/commit/edits.js';
import { type Mirror, rebase, walkFrom } from '../../workspace/staging/mirror.js';

/** What a read of the directory meets when the host changes a path under it. Its feed tells of that. */
const RACES = ['ENOENT', 'ENOTDIR', 'ELOOP', 'conflict'];

/** One pass that makes a live mirror what its directory is. A path with writes that no call has collected is left alone. */
export class Follower {
  /** The files that lost what the session had written. */
  readonly takenBack: string[] = [];
  private touched: ReadonlyMap<string, Entry | undefined> = new Map();
  private nowMs?: number;

  constructor(
    private readonly mirror: Mirror,
    private readonly base: Tree,
    private readonly copy: AnchoredTree,
    private readonly beforeWriting: () => void,
  ) {}

  /** `touched` is what a call has collected, as the mirror had it. Each of those paths gets the directory's state. */
  async follow(touched: Follower['touched']): Promise<void> {
    const { mirror, base } = this;
    const { index, due } = mirror;
    this.touched = touched;
    const overlaid = base.listOverlaid?.() ?? [];
    const fed = await mirror.feeds.directory.take(mirror.sandboxDir);
    const tops = index.findTops([...fed, ...due.directory, ...overlaid, ...index.sharedFiles, ...touched.keys()]);
    due.directory = new Set(overlaid);
    try {
      await this.update(tops);
    } catch (error) {
      due.directory.add('');
      throw error;
    }
    // Whatever the session writes from here on carries a later time than the copy it replaces.
    if (this.nowMs !== undefined) await tickFileClock(mirror.folder);
  }

  private async update(tops: readonly string[]): Promise<void> {
    const { mirror, touched } = this;
    const pace = createPace();
    const seen = new Set<string>();
    await walkFrom(this.base, tops, async (path, source) => {
      if (source.type === 'special') return false;
      seen.add(path);
      const known = mirror.index.get(path);
      return (known && !touched.has(path) && mirror.isCurrent(known, source)) || this.refresh(path, source);
    });
    const gone = new Set([...mirror.index.listFrom(tops), ...touched.keys()].filter((path) => !seen.has(path)));
    for (const path of [...gone].sort().reverse()) {
      await this.drop(path);
      await pace();
    }
  }

  /** Returns whether the path is in order now. */
  private async refresh(path: string, source: Entry): Promise<boolean> {
    const { mirror, copy, touched } = this;
    const nowMs = await this.begin();
    const current = copy.stat(path);
    const last = touched.has(path) ? touched.get(path) : mirror.index.get(path)?.copy;
    const hasLanded = await this.isLike(path, source, last);
    if (!hasLanded && this.isPending(path, current))
      return this.postpone(path, isDirectory(current) && isDirectory(last));

    // What has landed stays as it was seen, so that a later write still shows.
    const isSettled = hasLanded && (source.type !== 'file' || Math.abs(source.mtimeMs - (last?.mtimeMs ?? 0)) <= 0.01);
    let entry = last;
    if (!hasLanded || (!isSettled && current && last && current.ctimeMs === last.ctimeMs && current.ino === last.ino)) {
      if (!hasLanded && touched.get(path)?.type === 'file') this.takenBack.push(path);
      entry = await this.write(path, source, current).catch((error: unknown) => {
        if (!hasCode(error, ...RACES)) throw error;
        return undefined;
      });
    }
    if (!entry) {
      // The next call sees what is there as the session's own change, and the host's as a conflict with it.
      mirror.due.copy.add(path);
      return this.postpone(path, false);
    }
    if (!isDirectory(entry)) for (const each of mirror.index.listFrom([path])) mirror.index.delete(each);
    const isUnsure = source.type === 'file' && source.ctimeMs >= nowMs - (source.ctimeMs % 1000 === 0 ? 2000 : 0);
    mirror.index.set(path, { source, copy: entry, isUnsure });
    if (isUnsure) mirror.due.directory.add(path);
    return true;
  }

  private async drop(path: string): Promise<void> {
    const { mirror, copy, touched } = this;
    await this.begin();
    const current = copy.stat(path);
    // A deletion that has landed. What is there now is new.
    if (touched.has(path) && !touched.get(path)) return mirror.index.delete(path);
    if (current && this.isPending(path, current)) return void this.postpone(path, false);
    if (touched.get(path)?.type === 'file') this.takenBack.push(path);
    if (isDirectory(current) && !touched.has(path)) copy.removeFolder(path);
    else await copy.remove(path);
    if (copy.stat(path) && !touched.has(path)) this.postpone(path, false);
    else mirror.index.delete(path);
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
    if (this.touched.has(path)) return false;
    return current ? this.mirror.isTouched(path, current) : this.mirror.index.get(path) !== undefined;
  }

  /** Returns the mirror's new entry, or nothing if a process of the session got in the way. */
  private async write(path: string, source: Entry, current: Entry | undefined): Promise<Entry | undefined> {
    const { copy, mirror } = this;
    if (isDirectory(source)) {
      if (current && !isDirectory(current)) await copy.remove(path);
      copy.atName(path, (name) => fs.mkdirSync(encodePath(name), 0o700));
      copy.atHandle(path, 'directory', (handle) => fs.chmodSync(handle, source.mode));
    } else if (!(source.type === 'file' && current?.nlink === 1 && (await this.overwrite(path, source)))) {
      const next = `${mirror.folder}/next`;
      const target = source.target && rebase(source.target, mirror.sandboxDir, mirror.workingDir);
      const own = {
        ...source,
        target,
        mode: source.mode & 0o777,
        uid: process.geteuid?.() ?? 0,
        gid: process.getegid?.() ?? 0,
      };
      removeFile(next);
      await create(next, own, this.base.locate(path)).catch((error: unknown) => {
        if (!hasCode(error, 'EACCES')) throw error;
        return create(next, { ...own, mode: 0 });
      });
      if (isDirectory(current)) await copy.remove(path);
      copy.atName(path, (name) => fs.renameSync(next, encodePath(name)));
    }
    const entry = copy.stat(path);
    if (entry?.type !== source.type) return undefined;
    return source.type === 'file'
      ? { ...entry, sha256: source.sha256 ?? (await hashIfReadable(this.base.locate(path))) }
      : entry;
  }

  /** Inside its inode, or a process that has the file open would go on with the dead one. */
  private async overwrite(path: string, { mode, mtimeMs }: Entry): Promise<boolean> {
    const fd = this.copy.openFile(path, 'O_RDWR');
    if (fd === undefined) return false;
    try {
      await overwriteBytes(this.base.locate(path), fd);
      const time = mtimeMs < 0 ? new Date(mtimeMs) : mtimeMs / 1000;
      fs.futimesSync(fd, time, time);
      fs.fchmodSync(fd, mode & 0o777);
      return true;
    } catch (error) {
      if (hasCode(error, 'EACCES')) return false;
      throw error;
    } finally {
      fs.closeSync(fd);
    }
  }

  private postpone(path: string, answer: boolean): boolean {
    this.mirror.due.directory.add(path);
    return answer;
  }

  private async begin(): Promise<number> {
    this.beforeWriting();
    return (this.nowMs ??= await tickFileClock(this.mirror.folder));
  }
}
