import fs from 'node:fs';
import type { Change } from '../../files/change-set.js';
import { type Entry, isDirectory } from '../../files/entry.js';
import { childOf, parentOf } from '../../files/paths.js';
import { createFinder, type Tree } from '../../files/tree.js';
import { refuseDamaged } from '../commit/damage.js';

export interface DraftChange extends Change {
  after?: Entry;
  /** The time that `source` had when it was stored. */
  storedMs?: number;
  /** The file is the directory's but for its time. */
  isTimeOnly?: boolean;
}

/** A draft's changes by path, each with the directory's own state as its `before`. */
export type Manifest = ReadonlyMap<string, DraftChange>;

/** The directory as it would be after a draft's commit. */
export class DraftTree implements Tree {
  readonly root: string;
  private readonly findOnDisk: (path: string) => Entry | undefined;
  private namesByFolder?: Map<string, string[]>;

  constructor(
    private readonly disk: Tree,
    private readonly manifest: Manifest,
  ) {
    this.root = disk.root;
    // A folder of the draft may stand where the directory has a link.
    this.findOnDisk = createFinder(disk);
  }

  stat(path: string): Entry | undefined {
    const change = this.manifest.get(path);
    return change ? change.after : this.findOnDisk(path);
  }

  list(folder: string): string[] {
    const onDisk = isDirectory(this.findOnDisk(folder)) ? this.disk.list(folder) : [];
    const untouched = onDisk.filter((name) => !this.manifest.has(childOf(folder, name)));
    return [...untouched, ...((this.namesByFolder ??= this.groupNames()).get(folder) ?? [])];
  }

  locate(path: string): string {
    const change = this.manifest.get(path);
    if (change?.source === undefined) return this.disk.locate(path);
    if (!isAsStored(change.source, change)) throw refuseDamaged(path, change.source);
    return change.source;
  }

  listOverlaid(): string[] {
    return [...this.manifest.keys()];
  }

  private groupNames(): Map<string, string[]> {
    const groups = new Map<string, string[]>();
    for (const { path, after } of this.manifest.values()) {
      if (!after) continue;
      const names = groups.get(parentOf(path)) ?? [];
      names.push(path.slice(path.lastIndexOf('/') + 1));
      groups.set(parentOf(path), names);
    }
    return groups;
  }
}

/** A quick look, for each use of a draft's file. Its commit checks the digest too. */
function isAsStored(file: string, { after, storedMs }: DraftChange): boolean {
  const stats = fs.lstatSync(file, { throwIfNoEntry: false });
  return stats !== undefined && stats.size === after?.size && stats.mtimeMs === storedMs;
}
