import fs from 'node:fs';
import { basename, dirname } from 'node:path';
import { DiskTree } from '../files/disk-tree.js';
import { isInside } from '../files/paths.js';
import { findRealPath } from '../files/real-path.js';
import type { Wish } from '../sandbox/parent/parent-pool.js';
import { keyOf } from '../state/state-folder.js';
import { TEMPORARY_PREFIX } from '../state/sweep.js';
import type { CellSetup } from './cell-setup.js';
import { isReadAtStart, listCommonVariables } from './environment.js';

/** Where Debian's Python finds packages and its `sitecustomize` besides its own prefix. */
const SYSTEM_FOLDERS = ['/usr/local/lib', '/etc'];

/**
 * The parent that this cell's Python could be a fork of, if there can be one. A parent is not confined, so this is
 * where it is decided that no tool can have written what it runs. `stateParts` are those of every known state folder.
 */
export function wishForParent({ spec, backend, layout }: CellSetup, stateParts: string[]): Wish | undefined {
  const { sandboxDir, parent, command, preload } = spec;
  const variables = Object.keys(spec.env);
  if (!parent || !spec.canWait || variables.some(isReadAtStart)) return undefined;
  const installation = [...parent.installation, ...SYSTEM_FOLDERS];
  const overlaps = (path: string): boolean => isInside(path, sandboxDir) || isInside(sandboxDir, path);
  if (installation.some(overlaps)) return undefined;

  const python = {
    executable: parent.executable,
    loadsSite: !parent.virtualenv,
    flags: command.flags,
    installation,
    preload: preload.python ?? [],
    env: listCommonVariables(),
    runtimeInCell: layout.runtime,
    sealsProgram: backend.forks?.sealsProgram ?? true,
  };
  const isTrusted = (): boolean =>
    ![...installation, ...installation.flatMap(listPackageFolders)]
      .flatMap((path) => [path, findRealPath(path)])
      .some((path) => overlaps(path) || wasSandbox(path, stateParts));
  return { python, virtualenv: parent.virtualenv, variables, isTrusted };
}

/** Those whose `.pth` files Python runs as it starts. */
function listPackageFolders(folder: string): string[] {
  return [folder, `${folder}/lib`].flatMap((lib) =>
    new DiskTree(lib, false)
      .list('')
      .filter((name) => name.startsWith('python3'))
      .flatMap((name) => [`${lib}/${name}/site-packages`, `${lib}/${name}/dist-packages`]),
  );
}

/** Whether a tool of another context may have written here. Every commit leaves a journal under its directory's key. */
function wasSandbox(path: string, stateParts: string[]): boolean {
  const journals = stateParts.filter((part) => basename(part) === 'sandboxes');
  if (basename(path).startsWith(TEMPORARY_PREFIX) || journals.some((part) => fs.existsSync(`${part}/${keyOf(path)}`)))
    return true;
  return path !== '/' && wasSandbox(dirname(path), stateParts);
}
