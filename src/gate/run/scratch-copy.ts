import { basename, isAbsolute, join } from 'node:path/posix';
import { DiskTree } from '../../files/disk-tree.js';
import { isInside } from '../../files/paths.js';
import type { Tree } from '../../files/tree.js';
import { folderOf, within } from '../project/conventions.js';
import { isInSandbox, type Layer } from '../project/layers.js';
import { isIgnored } from '../project/left-out.js';
import type { Project } from '../project/project.js';
import { BASE, type Layout, SANDBOX } from './orders.js';

const MAX_COPIED_BYTES = 64 * 2 ** 20;

/**
 * Tests run in a copy in the cell's scratch space. So they can write beside themselves in any context, nothing that
 * they write has a way back, and no stale cache, which a digest would not cover, takes part. What is installed or
 * large is linked, and stays read-only.
 */
export function planCopy(project: Project): Layout {
  const copyDir = locateCopy(project).slice(BASE.length + 1);
  const layout: Layout = { copyDir, folders: [copyDir], copies: [], files: {}, links: [] };
  const place = (path: string): void => {
    const entry = project.find(path);
    if (!entry || isIgnored(path)) return;
    const copy = within(copyDir, path);
    if (entry.target !== undefined) layout.links.push([copy, redirect(project, path, entry.target)]);
    else if (entry.type === 'directory' && /(^|\/)node_modules(\/@[^/]+)?$/.test(path)) {
      // Runners keep caches here, and a workspace's links have to lead into the copy.
      layout.folders.push(copy);
      for (const name of project.tree.list(path)) if (!name.startsWith('.vite')) place(within(path, name));
    } else if (!project.entries.has(path) || project.installed.has(path) || entry.size > MAX_COPIED_BYTES) {
      layout.links.push([copy, `${SANDBOX}/${path}`]);
    } else if (entry.type === 'directory') layout.folders.push(copy);
    else layout.copies.push([path, (entry.mode & 0o777) | 0o600]);
  };
  for (const path of project.entries.keys()) place(path);
  return layout;
}

/** The copy keeps the project's name, which a Python package at the root is imported by. */
export function locateCopy({ tree }: Project, path = ''): string {
  return within(`${BASE}/copy/${basename(tree.root).replaceAll(':', '_') || 'root'}`, path);
}

export function locateLayer(layer: Layer, path = ''): string {
  return within(isInSandbox(layer) ? `${SANDBOX}/${layer.path}` : layer.path, path);
}

/** A layer's own tree, and its folder in that tree. */
export function openLayer(sandbox: Tree, layer: { path: string }): { tree: Tree; folder: string } {
  return isInSandbox(layer)
    ? { tree: sandbox, folder: layer.path }
    : { tree: new DiskTree(layer.path, false), folder: '' };
}

export function listLayer({ tree: sandbox }: Project, layer: Layer, path = ''): string[] {
  const { tree, folder } = openLayer(sandbox, layer);
  return tree.list(within(folder, path)).sort();
}

function redirect(project: Project, path: string, target: string): string {
  const { root } = project.tree;
  const absolute = isAbsolute(target) ? target : join(root, folderOf(path), target);
  if (!isInside(absolute, root)) return absolute;
  return isAbsolute(target) ? locateCopy(project, absolute.slice(root.length + 1)) : target;
}
