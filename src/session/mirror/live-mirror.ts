import fs from 'node:fs';
import { quotePaths } from '../../base/errors.js';
import { AnchoredTree } from '../../files/anchored-tree.js';
import { type Change, refuseTooManyChanges } from '../../files/change-set.js';
import { type Entry, isSameVersion } from '../../files/entry.js';
import { copyOpenFile, hashFile } from '../../files/file-bytes.js';
import { createPace } from '../../files/pace.js';
import { removeTree } from '../../files/remove-tree.js';
import { createFinder, type Tree } from '../../files/tree.js';
import type { TreeMembers } from '../../sandbox/tree-members.js';
import { refuseHarmedStage } from '../../workspace/staging/canary.js';
import type { CopyStage } from '../../workspace/staging/copy-stage.js';
import { type Mirror, rebase } from '../../workspace/staging/mirror.js';
import { Follower } from './follower.js';
import { findOpenFiles, type OpenFiles, stampOf } from './open-files.js';
import { SAME_TIME_MS, type Survey, survey, type Watched } from './survey.js';

/**
 * The mirror that a session works in. Its processes are alive, so the host reaches it only as an `AnchoredTree`, and
 * lands only copies in a folder that they cannot reach. `docs/security.md` has the argument.
 */
export class LiveMirror {
  private readonly mirror: Mirror;
  private readonly copies: string;
  private readonly openedAtMs = Date.now();
  private watched: Watched = new Map();
  private written: OpenFiles['written'] = new Map();
  /** Files that the host has removed or replaced under their writers, by inode. */
  private readonly orphans = new Map<number, { path: string; stamp: string }>();
  /** What `collect` has seen and `follow` has yet to put in order. */
  private touched: Survey['touched'] = new Map();
  /** True once a survey has failed, so that nothing is known of the copy. */
  private isUnknown = false;

  constructor(
    private readonly stage: CopyStage,
    private readonly members: TreeMembers,
    private readonly notify: (notice: string) => void,
  ) {
    this.mirror = stage.mirror;
    this.copies = `${this.mirror.folder}/copies`;
  }

  /** Whether `collect` has found anything since the last `follow`. */
  get isUnsettled(): boolean {
    return this.isUnknown || this.touched.size > 0;
  }

  /** What differs from the last `follow`. Past `maxBytes` in all, files come without a source. */
  async collect(base: Tree, maxBytes: number): Promise<Change[]> {
    const { mirror, stage } = this;
    if (stage.view.kind === 'bind' && !stage.view.writable) return [];
    using copy = new AnchoredTree(stage.root);
    await this.look(copy);
    if (this.touched.size > 0 && !mirror.canary.isPresent()) throw refuseHarmedStage();
    const [find, pace] = [createFinder(base), createPace()];
    const changes: Change[] = [];
    let bytes = 0;
    for (const [path, entry] of this.touched) {
      await pace();
      const source =
        entry?.type === 'file' && bytes + entry.size <= maxBytes ? `${this.copies}/${changes.length}` : undefined;
      if (entry && source && !(await this.keepCopy(copy, path, entry, source))) {
        // It is gone by now. Whatever became of it counts with the next call.
        this.touched.delete(path);
        mirror.due.copy.add(path);
        continue;
      }
      const before = mirror.index.get(path)?.source;
      const current = before?.type === 'file' ? find(path) : undefined;
      const stale = before?.type === 'file' && !(current && isSameVersion(current, before));
      const target = entry?.target && rebase(entry.target, mirror.workingDir, mirror.sandboxDir);
      changes.push({ path, before, after: entry && { ...entry, target }, source, stale });
      if (entry?.type === 'file') bytes += entry.size;
    }
    return changes;
  }

  /** Takes back what was collected and did not land, and brings in the host's edits. */
  async follow(base: Tree, beforeWriting: () => void): Promise<void> {
    const { mirror } = this;
    if (this.isUnknown) throw refuseTooManyChanges();
    using copy = new AnchoredTree(this.stage.root);
    if (!mirror.canary.isPresent()) {
      // Nothing tells a cleaner's deletions from the session's, so all that is new is taken back.
      mirror.canary.plant();
      mirror.due.copy.add('');
      await this.look(copy);
    }
    const { touched } = this;
    this.touched = new Map();
    if (touched.size > 0) await removeTree(this.copies);
    const follower = new Follower(mirror, base, copy, touched, beforeWriting);
    await follower.follow();

    const isOpen = ({ entry }: { entry: Entry }): boolean => this.written.has(entry.ino);
    for (const { path, entry } of [...follower.unlinked.values()].filter(isOpen))
      this.orphans.set(entry.ino, { path, stamp: stampOf(entry) });
    const paths = follower.takenBack.filter(isOpen).map(({ path }) => path);
    if (paths.length > 0)
      this.notify(
        `${quotePaths(paths)} went back to what the directory has, while the session had it open for writing. Open it again: unless it is open for appending, as with >>, NUL bytes can take the place of what was taken back.`,
      );
  }

  /** Once the cell is dead: leaves the mirror fit for any call. Never rejects. */
  async retire(): Promise<void> {
    const { mirror, stage } = this;
    stage.markStarted();
    try {
      if (this.isUnsettled) return;
      await removeTree(this.copies);
      // A write that was hidden from the session's own calls must not reach another's.
      const sinceMs = this.openedAtMs - SAME_TIME_MS;
      const suspects = [...mirror.index.pairs].filter(
        ([, { copy }]) => copy.type === 'file' && copy.ctimeMs >= sinceMs,
      );
      await mirror.reset(suspects.map(([path]) => ({ path })));
      mirror.due.copy.add('');
      await stage.collect();
    } catch {
      // The stage then destroys it.
    }
  }

  private async look(copy: AnchoredTree): Promise<void> {
    const { mirror } = this;
    const fed = await mirror.feeds.copy.take(copy.root);
    const paths = [...fed, ...mirror.due.copy, ...this.watched.keys()];
    if (paths.length + this.orphans.size === 0) return;
    // If a file that the session has open changes in the directory with no event, no further call reads the old bytes.
    for (const path of paths) mirror.due.directory.add(path);
    mirror.due.copy.clear();
    this.isUnknown = true;
    const open = await findOpenFiles(this.members.listFolders());
    ({ touched: this.touched, watched: this.watched } = await survey(mirror, copy, paths, open, this.watched));
    this.isUnknown = false;
    this.written = open.written;
    this.checkOrphans();
  }

  private checkOrphans(): void {
    const paths = [];
    for (const [ino, orphan] of this.orphans) {
      const stamp = this.written.get(ino);
      if (stamp === undefined) this.orphans.delete(ino);
      else if (stamp !== orphan.stamp) paths.push(orphan.path);
      orphan.stamp = stamp ?? '';
    }
    if (paths.length > 0)
      this.notify(
        `The session wrote to ${quotePaths(paths)} after that was removed or replaced in the directory, so those writes are lost. Open it again.`,
      );
  }

  /** Gives `entry` the size and the digest of what was copied, as the file may have grown since it was seen. */
  private async keepCopy(copy: AnchoredTree, path: string, entry: Entry, file: string): Promise<boolean> {
    const fd = copy.openFile(path, 'O_RDONLY');
    if (fd === undefined) return false;
    try {
      // Opening a file that its owner may not read has moved its `ctime`.
      if (!(entry.mode & 0o400)) entry.ctimeMs = fs.fstatSync(fd).ctimeMs;
      fs.mkdirSync(this.copies, { recursive: true });
      fs.rmSync(file, { force: true });
      await copyOpenFile(fd, file);
    } finally {
      fs.closeSync(fd);
    }
    // The journal may come to hold this very file.
    fs.chmodSync(file, 0o600);
    Object.assign(entry, { size: fs.statSync(file).size, sha256: await hashFile(file) });
    return true;
  }
}
