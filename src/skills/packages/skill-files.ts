import fs from 'node:fs/promises';
import { join } from 'node:path';
import { isInside } from '../../files/paths.js';
import { readTextFile } from '../read-file.js';
import type { Warn } from './listing.js';

const MAX_READS = 100;

/** All that the reader of a list of packages may look at. Paths are relative to the skill's folder. */
export interface SkillFiles {
  has(path: string): boolean;
  /** Undefined, after a warning, for a file that cannot be read. */
  read(path: string): Promise<string | undefined>;
  /** The names of the packages in a folder's `node_modules`. */
  listShipped(folder: string): Promise<string[]>;
  placeOf(path: string, line?: number): string;
  warn: Warn;
}

/** `paths` is the folder's listing, which holds no FIFO and no link that leads out, and which `sha256` covers. */
export function openSkillFiles(root: string, paths: string[], warn: Warn): SkillFiles {
  const known = new Set(paths);
  const placeOf = (path: string, line?: number): string => `${join(root, path)}${line ? `:${line}` : ''}`;
  let reads = 0;

  const read = async (path: string): Promise<string | undefined> => {
    const file = placeOf(path);
    try {
      if (++reads <= MAX_READS) return (await readTextFile(file)).text;
      warn(file, `This is over the limit of ${MAX_READS} files that list packages. Merge them.`);
    } catch (error) {
      warn(file, `${(error as Error).message.slice(file.length + 2)} Its packages are left out.`);
    }
    return undefined;
  };

  const list = (folder: string): Promise<string[]> =>
    fs
      .realpath(join(root, folder))
      .then((real) => (isInside(real, root) ? fs.readdir(real) : []))
      .catch(() => []);

  const listShipped = async (folder: string): Promise<string[]> => {
    const modules = join(folder, 'node_modules');
    const names: string[][] = [];
    for (const name of await list(modules))
      names.push(name.startsWith('@') ? (await list(join(modules, name))).map((each) => `${name}/${each}`) : [name]);
    return names.flat();
  };

  return { has: (path) => known.has(path), read, listShipped, placeOf, warn };
}
