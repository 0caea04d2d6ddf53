import fs from 'node:fs';
import { CAPS } from '../../base/limits.js';
import { AnchoredTree } from '../../files/anchored-tree.js';
import { type Change, isTooDeep, refuseTooManyChanges } from '../../files/change-set.js';
import { type Entry, isSameVersion } from '../../files/entry.js';
import { copyOpenFile, hashFile } from '../../files/file-bytes.js';
import { removeTree } from '../../files/remove-tree.js';
import { createFinder, type Tree } from '../../files/tree.js';
import type { TreeMembers } from '../../sandbox/tree-members.js';
import { refuseHarmedStage } from '../../workspace/staging/canary.js';
import { EVERYTHING } from '../../workspace/staging/change-feed.js';
import type { CopyStage } from '../../workspace/staging/copy-stage.js';
import { type Mirror, rebase, walkFrom } from '../../workspace/staging/mirror.js';
import { Follower } from './follower.js';
import { findOpenFiles, type OpenFiles } from './open-files.js';

/** A second write within this time of the last may leave a file's times as they were. */
const SAME_TIME_MS = 20;

/**
 * The mirror that a session works in. Its processes are alive, so the host reaches it only as an `AnchoredTree`, and
 * lands only copies in a folder that they cannot reach. `docs/security.md` has the argument.
 */
export class LiveMirror {
  private readonly mirror: Mirror;
  private readonly copies: string;
  private readonly openedAtMs = Date.now() + 1;
  /** Files that can change with no event, and whether their times can be believed. */
  private watched = new Map<string, 'times' | 'bytes'>();
  /** The watched files that a process holds open for writing. */
  private readonly written = new Set<string>();
  /** What `collect` has seen and `follow` has yet to put in order. */
  private touched = new Map<string, Entry | undefined>();
  private isOverrun = false;

  constructor(
    private readonly stage: CopyStage,
    private readonly members: TreeMembers,
  ) {
    this.mirror = stage.mirror;
    this.copies = `${this.mirror.folder}/copies`;
  }

  /** Whether `collect` has found anything since the last `follow`. */
  get isUnsettled(): boolean {
    return this.isOverrun || this.touched.size > 0;
  }

  /** What differs from the last `follow`. Past `maxBytes` in all, files come without a source. */
  async collect(base: Tree, maxBytes: number): Promise<Change[]> {
    const { mirror, stage, touched } = this;
    if (stage.view.kind === 'bind' && !stage.view.writable) return [];
    using copy = new AnchoredTree(stage.root);
    await this.look(copy);
    if (touched.size > 0 && !mirror.canary.isPresent()) throw refuseHarmedStage();
    const find = createFinder(base);
    const changes: Change[] = [];
    let bytes = 0;
    for (const [path, entry] of touched) {
      const before = mirror.index.get(path)?.source;
      const current = before?.type === 'file' ? find(path) : undefined;
      const stale = before?.type === 'file' && !(current && isSameVersion(current, before));
      const change: Change = { path, before, after: entry, stale };
      if (entry?.target !== undefined)
        change.after = { ...entry, target: rebase(entry.target, mirror.workingDir, mirror.sandboxDir) };
      if (entry?.type === 'file' && bytes + entry.size <= maxBytes) {
        const source = `${this.copies}/${changes.length}`;
        const own = await this.keepCopy(copy, path, source);
        // It is gone or closed by now, or holds what it did. Whatever became of it counts with the next call.
        if (!own || own.isAsKnown) {
          touched.delete(path);
          if (!own) mirror.due.copy.add(path);
          else fs.rmSync(source);
          continue;
        }
        Object.assign(change, { source, after: { ...entry, size: own.size } });
      }
      bytes += change.after?.type === 'file' ? change.after.size : 0;
      changes.push(change);
    }
    return changes;
  }

  /** Takes back what was collected and did not land, and brings in the host's edits. Returns the open files that lost writes. */
  async follow(base: Tree, beforeWriting: () => void): Promise<string[]> {
    const { mirror } = this;
    if (this.isOverrun) throw refuseTooManyChanges();
    using copy = new AnchoredTree(this.stage.root);
    if (!mirror.canary.isPresent()) {
      // Nothing tells a cleaner's deletions from the session's, so all that is new is taken back.
      mirror.canary.plant();
      mirror.due.copy.add('');
      await this.look(copy);
    }
    const { touched } = this;
    const isSettling = touched.size > 0;
    this.touched = new Map();
    if (isSettling) await removeTree(this.copies);
    const follower = new Follower(mirror, base, copy, beforeWriting);
    await follower.follow(touched);
    return follower.takenBack.filter((path) => this.written.has(path));
  }

  /** Once the cell is dead: leaves the mirror fit for any call. Never rejects. */
  async retire(): Promise<void> {
    const { mirror, stage } = this;
    stage.markStarted();
    try {
      if (this.isUnsettled) return;
      await removeTree(this.copies);
      // A write that was hidden from the session's own calls must not reach another's.
      const isSuspect = ([, { copy }]: [string, { copy: Entry }]): boolean =>
        copy.type === 'file' && copy.ctimeMs >= this.openedAtMs - SAME_TIME_MS;
      await mirror.reset([...mirror.index.pairs].filter(isSuspect).map(([path]) => ({ path })));
      mirror.due.copy.add('');
      await stage.collect();
    } catch {
      // The stage then destroys it.
    }
  }

  /** Fills `touched`. */
  private async look(copy: AnchoredTree): Promise<void> {
    const { mirror, touched } = this;
    const { index, due } = mirror;
    const fed = await mirror.feeds.copy.take(copy.root);
    const paths = [...fed, ...due.copy, ...this.watched.keys()];
    if (paths.length === 0) return;
    // If a file that the session opened has changed in the directory with no event, no further call reads the old bytes.
    for (const path of fed) due.directory.add(path);
    due.copy.clear();
    this.isOverrun = true;
    const open = await findOpenFiles(this.members.listFolders());
    const [watched, startMs] = [this.watched, Date.now()];
    this.watched = new Map();
    this.written.clear();

    const compare = async (tops: readonly string[]): Promise<boolean> => {
      const seen = new Set<string>();
      let hasNewLink = false;
      await walkFrom(copy, tops, (path, entry) => {
        const known = index.get(path)?.copy;
        seen.add(path);
        const isDoubted = watched.get(path) === 'bytes' || (mirror.isOnTmpfs && entry.type === 'file');
        if (this.watch(path, entry, open, startMs) || isDoubted || mirror.isTouched(path, entry))
          touched.set(path, entry);
        if (touched.size > 2 * CAPS.changedFiles) throw refuseTooManyChanges();
        hasNewLink ||=
          entry.type === 'file' && entry.nlink > 1 && (entry.ino !== known?.ino || entry.nlink > known.nlink);
        return known !== undefined || !isTooDeep({ path });
      });
      for (const path of index.listFrom(tops)) if (!seen.has(path)) touched.set(path, undefined);
      return hasNewLink;
    };
    const tops = index.findTops(paths);
    // Nothing says where a file's other names are.
    if ((await compare(tops)) && !tops.includes('')) {
      touched.clear();
      await compare(EVERYTHING);
    }
    this.isOverrun = false;
  }

  /** Notes a file that the next call has to look at, whatever the feed says. Returns whether it is mapped. */
  private watch(path: string, { type, ino, nlink, ctimeMs }: Entry, open: OpenFiles, nowMs: number): boolean {
    if (type !== 'file') return false;
    const [isMapped, isWritten] = [open.mapped.has(ino), open.written.has(ino)];
    // Some file systems keep whole seconds.
    const isRecent = ctimeMs > nowMs - (ctimeMs % 1000 === 0 ? 2000 : SAME_TIME_MS);
    if (isMapped || isRecent) this.watched.set(path, 'bytes');
    else if (isWritten || nlink > 1) this.watched.set(path, 'times');
    if (isWritten) this.written.add(path);
    return isMapped;
  }

  private async keepCopy(
    copy: AnchoredTree,
    path: string,
    file: string,
  ): Promise<{ size: number; isAsKnown: boolean } | undefined> {
    const entry = this.touched.get(path) as Entry;
    const fd = copy.openFile(path, 'O_RDONLY');
    if (fd === undefined) return undefined;
    try {
      fs.mkdirSync(this.copies, { recursive: true });
      fs.rmSync(file, { force: true });
      await copyOpenFile(fd, file);
    } finally {
      fs.closeSync(fd);
    }
    // The journal may come to hold this very file.
    fs.chmodSync(file, 0o600);
    entry.sha256 = await hashFile(file);
    const known = this.mirror.index.get(path)?.copy;
    return {
      size: fs.statSync(file).size,
      isAsKnown: known?.sha256 === entry.sha256 && !this.mirror.isTouched(path, entry),
    };
  }
}
