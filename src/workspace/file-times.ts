import type { Change } from '../files/change-set.js';
import { type Entry, isSameVersion, type Version } from '../files/entry.js';
import { createPace } from '../files/pace.js';
import { createFinder, type Tree } from '../files/tree.js';
import { setTime } from './commit/edits.js';

const MAX_REMEMBERED = 10_000;

/**
 * Lands the new times of files that are otherwise as they were, which `make` and its like go by. Nothing is lost with a
 * time, so these take no part in a commit: they have no record, no undo data and no conflict.
 */
export class FileTimes {
  /** For a file that only got new times: its latest version, and the one that brought its content. */
  private readonly retimed = new Map<string, { latest: Entry; first: Version }>();

  /** The caller holds the directory's lock. */
  async land(times: Change[], tree: Tree): Promise<void> {
    const pace = createPace();
    const find = createFinder(tree);
    for (const { path, before, after } of times) {
      await pace();
      const current = find(path);
      // A file's other names may lie outside the sandbox.
      if (!current || !before || !after || current.nlink > 1 || !isSameVersion(current, before)) continue;
      const first = this.findFirst(path, current) ?? current;
      try {
        setTime(tree.locate(path), after.mtimeMs);
      } catch {
        // The commit has happened, and only its owner can set a file's time.
        continue;
      }
      const latest = tree.stat(path);
      if (this.retimed.size >= MAX_REMEMBERED) this.retimed.clear();
      if (latest) this.retimed.set(path, { latest, first });
    }
  }

  /** The version whose content a file still has, if all that happened to it since was done here. */
  findFirst(path: string, current: Entry): Version | undefined {
    const known = this.retimed.get(path);
    return known && isSameVersion(known.latest, current) ? known.first : undefined;
  }
}
