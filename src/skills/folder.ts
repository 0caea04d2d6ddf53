import fs from 'node:fs/promises';
import { join } from 'node:path';
import { DiskTree } from '../files/disk-tree.js';
import { encodePath, isInside } from '../files/paths.js';
import { walk } from '../files/tree.js';
import { refuseFile } from './read-file.js';

export const MAX_DEPTH = 16;
const MAX_ENTRIES = 10_000;

/** What version control, a package manager, an interpreter or the suite runner puts into a folder by itself. */
export function isGenerated(name: string): boolean {
  return /^(\.git|\.hg|\.svn|\.assay|node_modules|\.?venv|__pycache__|\.\w+_cache|__MACOSX|\.DS_Store|\._.*)$/s.test(
    name,
  );
}

/** Lists a skill's files, sorted, with those that a link inside it leads to. No link to a folder is entered. */
export async function listSkillFolder(root: string): Promise<{ files: string[]; warnings: string[] }> {
  const files: string[] = [];
  const warnings: string[] = [];
  let count = 0;
  await walk(new DiskTree(root, false), '', async (path, { type }) => {
    const names = path.split('/');
    const file = join(root, path);
    if (isGenerated(names.at(-1) ?? '')) return false;
    if (++count > MAX_ENTRIES) {
      throw refuseFile(root, `The skill is over the limit of ${MAX_ENTRIES} files and folders. Move its data out.`);
    }
    if (names.length > MAX_DEPTH)
      throw refuseFile(file, `This is over the limit of ${MAX_DEPTH} levels of folders. Flatten the skill.`);
    const link = type === 'symlink' ? await followLink(file, root) : undefined;
    if (link?.problem) warnings.push(`${file}: ${link.problem}`);
    if (type === 'special') warnings.push(`${file}: This is not a regular file, and is left out.`);
    if (type === 'file' || link?.isFile) files.push(path);
    return true;
  });
  return { files: files.sort(), warnings: warnings.sort() };
}

/** Where a link leads, or why it is not followed. The link's own folder is a real path. */
export async function followLink(
  link: string,
  root: string,
): Promise<{ target?: string; isFile?: boolean; problem?: string }> {
  try {
    const target = await fs.realpath(encodePath(link));
    if (!isInside(target, root))
      return { problem: `This link leads out of "${root}", and is not followed. Copy its target in.` };
    if (isInside(link, target))
      return { problem: 'This link is a loop: it leads to a folder that holds it. Remove it.' };
    return { target, isFile: (await fs.stat(target)).isFile() };
  } catch (error) {
    const isLoop = (error as NodeJS.ErrnoException).code === 'ELOOP';
    return { problem: `This link ${isLoop ? 'is a loop' : 'leads nowhere'}. Remove it, or point it at a file.` };
  }
}
