import { type Entry, isDirectory } from './entry.js';
import { createPace } from './pace.js';
import { childOf, parentOf } from './paths.js';

/** A directory, or a draft's picture of one. */
export interface Tree {
  /** The real directory. */
  readonly root: string;
  /** Follows no link at the last name. The caller knows the parent to be a folder; `createFinder` makes sure. */
  stat(path: string): Entry | undefined;
  /** With `max`, a tree may stop after that many names. */
  list(folder: string, max?: number): string[];
  /** Where a file's bytes are on disk. */
  locate(path: string): string;
  /** The paths at which it may differ from the real directory. */
  listOverlaid?(): string[];
}

/** Visits everything below a folder, parents first. `visit` returns false to stay out of a folder. */
export async function walk(
  tree: Tree,
  folder: string,
  visit: (path: string, entry: Entry) => boolean | undefined | Promise<boolean | undefined>,
): Promise<void> {
  const pace = createPace();
  const folders = [folder];
  for (let next = folders.pop(); next !== undefined; next = folders.pop()) {
    for (const name of tree.list(next)) {
      const path = childOf(next, name);
      const entry = tree.stat(path);
      if (!entry) continue;
      const answer = visit(path, entry);
      if ((answer instanceof Promise ? await answer : answer) !== false && isDirectory(entry)) folders.push(path);
      const rest = pace();
      if (rest) await rest;
    }
  }
}

/** Looks paths up without passing through a link. It remembers folders, so use one finder for one look at a tree. */
export function createFinder(tree: Pick<Tree, 'stat'>): (path: string) => Entry | undefined {
  const folders = new Map([['', true]]);
  const isFolder = (path: string): boolean => {
    if (!folders.has(path)) folders.set(path, isDirectory(find(path)));
    return folders.get(path) === true;
  };
  const find = (path: string): Entry | undefined => (isFolder(parentOf(path)) ? tree.stat(path) : undefined);
  return find;
}
