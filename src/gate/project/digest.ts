import { createHash } from 'node:crypto';
import type { Entry } from '../../files/entry.js';
import { hashFile } from '../../files/file-bytes.js';
import { type Tree, walk } from '../../files/tree.js';
import { seenFrom } from './conventions.js';
import { isIgnored, isProtected } from './left-out.js';

const RECORD_NAME = /(^|\/)promotion-[\da-f-]{36}\.json$/;

/** The files and links that a digest covers, as they were at one moment. Folders count only by what they hold. */
export class Listing {
  private constructor(
    private readonly tree: Tree,
    private readonly folder: string,
    private readonly entries: Map<string, Entry>,
  ) {}

  /** A record that is saved inside the tree must not make itself stale, so records in `recordDir` are left out. */
  static async take(tree: Tree, folder = '', recordDir?: string): Promise<Listing> {
    const entries = new Map<string, Entry>();
    await walk(tree, folder, (path, entry) => {
      if (isProtected(path) || isIgnored(path)) return false;
      const isRecord = RECORD_NAME.test(path) && path.replace(RECORD_NAME, '') === recordDir;
      if ((entry.type === 'file' || entry.type === 'symlink') && !isRecord) entries.set(path, entry);
      return true;
    });
    return new Listing(tree, folder, entries);
  }

  /** Covers each path, its bytes or target, and whether it can be executed: what a git checkout keeps. */
  async digest(): Promise<string> {
    const hash = createHash('sha256');
    for (const [path, { target, mode }] of [...this.entries].sort(([left], [right]) => (left < right ? -1 : 1))) {
      const kind = target === undefined ? (mode & 0o100 ? 'program' : 'file') : 'link';
      const content = target ?? (await hashFile(this.tree.locate(path)).catch(() => 'unreadable'));
      hash.update(`${JSON.stringify([seenFrom(this.folder, path), kind, content])}\n`);
    }
    return hash.digest('hex');
  }

  /** A path that was touched between the two listings. No program can set `ctime` back. */
  findChange(later: Listing): string | undefined {
    const stamp = (entry?: Entry): string => [entry?.ino, entry?.ctimeMs, entry?.mtimeMs, entry?.size].join();
    return [...this.entries.keys(), ...later.entries.keys()].find(
      (path) => stamp(this.entries.get(path)) !== stamp(later.entries.get(path)),
    );
  }
}
