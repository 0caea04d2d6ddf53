import { type Entry, isDirectory } from '../../files/entry.js';
import { createAncestorSearch, isInside, parentOf } from '../../files/paths.js';
import { EVERYTHING } from './change-feed.js';

/** A path as it was in the directory, and as its copy was left. */
export interface Pair {
  source: Entry;
  copy: Entry;
  /** The source changed so recently that a second change might carry the same time. */
  isUnsure?: boolean;
}

/** What a mirror holds, by path. A folder comes before all that it holds. */
export class MirrorIndex {
  /** Files with a second name, through which they can change with no event at this one. */
  readonly sharedFiles = new Set<string>();
  /** Absolute links into the directory, whose copies depend on where a cell sees the mirror. */
  readonly inwardLinks = new Set<string>();
  private readonly all = new Map<string, Pair>();
  private readonly children = new Map<string, Set<string>>();

  constructor(
    private readonly sandboxDir: string,
    pairs: Iterable<[string, Pair]> = [],
  ) {
    for (const [path, pair] of pairs) this.set(path, pair);
  }

  get pairs(): ReadonlyMap<string, Pair> {
    return this.all;
  }

  get size(): number {
    return this.all.size;
  }

  get(path: string): Pair | undefined {
    return this.all.get(path);
  }

  set(path: string, pair: Pair): void {
    const { type, nlink, target } = pair.source;
    const folder = parentOf(path);
    this.all.set(path, pair);
    this.children.set(folder, (this.children.get(folder) ?? new Set<string>()).add(path));
    if (type === 'file' && nlink > 1) this.sharedFiles.add(path);
    if (target !== undefined && isInside(target, this.sandboxDir)) this.inwardLinks.add(path);
  }

  delete(path: string): void {
    const siblings = this.children.get(parentOf(path));
    for (const each of [this.all, this.sharedFiles, this.inwardLinks, siblings]) each?.delete(path);
    if (siblings?.size === 0) this.children.delete(parentOf(path));
  }

  /** What it has at and below each of `tops`. */
  listFrom(tops: readonly string[]): string[] {
    if (tops.includes('')) return [...this.all.keys()];
    const paths = tops.filter((path) => this.all.has(path));
    for (const path of paths) for (const child of this.children.get(path) ?? []) paths.push(child);
    return paths;
  }

  /** Paths that cover all of `paths`, none below another, each in a folder that the mirror has. */
  findTops(paths: readonly string[]): readonly string[] {
    if (paths.includes('')) return EVERYTHING;
    const tops = new Set<string>();
    for (let path of paths) {
      while (parentOf(path) && !isDirectory(this.all.get(parentOf(path))?.copy)) path = parentOf(path);
      tops.add(path);
    }
    const isCovered = createAncestorSearch((folder) => tops.has(folder) || undefined);
    return [...tops].filter((path) => !isCovered(path));
  }
}
