import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { hasCode } from '../base/errors.js';
import { withParentAccess } from './owner-access.js';
import { createPace } from './pace.js';
import { decodeName, encodePath } from './paths.js';

const DEEP_CHARS = 700;
const FEW_FOLDERS = 16;

/** Removes one of our own folders, whatever a tool left in it: any mode, any name, any depth. Follows no link. */
export async function removeTree(root: string): Promise<void> {
  const stats = withParentAccess([root], () => fs.lstatSync(encodePath(root), { throwIfNoEntry: false }));
  if (!stats) return;
  if (!stats.isDirectory()) return withParentAccess([root], () => fs.unlinkSync(encodePath(root)));
  const pace = createPace();
  const folders = [root];
  for (let index = 0; index < folders.length; index++) {
    const folder = folders[index] as string;
    for (const entry of unlessGone(folder, () => listOpenly(folder)) ?? []) {
      const file = `${folder}/${decodeName(entry.name as unknown as Buffer)}`;
      if (!entry.isDirectory()) unlessGone(file, () => fs.unlinkSync(encodePath(file)));
      else folders.push(file.length - root.length > DEEP_CHARS ? hoist(file, root) : file);
      await pace();
    }
  }
  for (const folder of folders.reverse()) {
    const remove = (): unknown => unlessGone(folder, () => fs.rmdirSync(encodePath(folder)));
    // Freeing a folder's block can wait for the disk. A cell's few go on another thread, and a large tree is quicker here.
    if (folders.length <= FEW_FOLDERS) await fs.promises.rmdir(encodePath(folder)).catch(remove);
    else remove();
    await pace();
  }
}

function listOpenly(folder: string): fs.Dirent[] {
  const path = encodePath(folder);
  if (process.geteuid?.() !== 0) fs.chmodSync(path, 0o700);
  return fs.readdirSync(path, { withFileTypes: true, encoding: 'buffer' as BufferEncoding });
}

/** A tool can nest folders past the longest path that the kernel takes. */
function hoist(folder: string, root: string): string {
  const nearer = `${root}/${randomUUID()}`;
  fs.chmodSync(encodePath(folder), 0o700);
  fs.renameSync(encodePath(folder), encodePath(nearer));
  return nearer;
}

function unlessGone<T>(file: string, action: () => T): T | undefined {
  try {
    return withParentAccess([file], action);
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return undefined;
    throw error;
  }
}
