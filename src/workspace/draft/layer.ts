import fs from 'node:fs';
import { runHelper } from '../../base/run-helper.js';
import { DiskTree } from '../../files/disk-tree.js';
import { isDirectory } from '../../files/entry.js';
import { createPace } from '../../files/pace.js';
import { byPath, listNewAncestors, parentOf } from '../../files/paths.js';
import { createFinder, type Tree } from '../../files/tree.js';
import { create, tryToLink } from '../commit/edits.js';
import type { Manifest } from './draft-tree.js';

/**
 * Lays a draft out as an overlay's lower layer, in `folder/layer`: hard links to its files, and a whiteout for each
 * name that it deleted. Node cannot make a whiteout, so `mknod` makes one and the rest are links to it.
 */
export async function buildLayer(folder: string, manifest: Manifest, tree: Tree, mknod: string): Promise<string> {
  const pace = createPace();
  const find = createFinder(tree);
  const layer = `${folder}/layer`;
  fs.mkdirSync(layer, { recursive: true });
  const made = new Set<string>();
  let whiteouts = 0;

  for (const { path, after, source } of [...manifest.values()].sort(byPath)) {
    await pace();
    if (!isDirectory(find(parentOf(path)))) continue;
    for (const each of listNewAncestors(isDirectory(after) ? `${path}/` : path, made).reverse()) {
      const entry = find(each);
      if (entry) await create(`${layer}/${each}`, entry);
    }
    const file = `${layer}/${path}`;
    if (after) {
      if (!isDirectory(after) && !(source && tryToLink(tree.locate(path), file))) await create(file, after, source);
    } else if (whiteouts === 0 || !tryToLink(`${folder}/whiteout${whiteouts}`, file)) {
      // The first one, or the last one has as many links as the file system allows.
      const whiteout = `${folder}/whiteout${++whiteouts}`;
      const { failure } = await runHelper(mknod, [whiteout, 'c', '0', '0']);
      if (failure) throw new Error(failure);
      if (!tryToLink(whiteout, file)) throw new Error(`Cannot make hard links in "${folder}".`);
    }
  }
  return layer;
}

/** Where a name has gone from a layer, a call would see the directory's file and take it for the draft's. */
export async function isLayerWhole(layer: string, manifest: Manifest, tree: Tree): Promise<boolean> {
  const pace = createPace();
  const [find, findLaid] = [createFinder(tree), createFinder(new DiskTree(layer))];
  for (const { path, after, source } of manifest.values()) {
    const laid = findLaid(path);
    if (laid?.type !== (after?.type ?? 'special') && isDirectory(find(parentOf(path)))) return false;
    if (source && laid?.mtimeMs !== fs.statSync(tree.locate(path)).mtimeMs) return false;
    await pace();
  }
  return true;
}
