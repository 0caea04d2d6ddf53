import { basename, dirname, join } from 'node:path/posix';
import { type Content, isDirectory } from '../files/entry.js';
import { isProgram } from '../files/find-program.js';
import { childOf, isInside, parentOf } from '../files/paths.js';
import { findRealPath } from '../files/real-path.js';
import { resolveInside } from '../files/resolve-inside.js';

// A link that lands leads to a place inside the sandbox, with one exception: a virtualenv's `bin/python`. The library
// follows neither. But the host's own code may write to a path that it expects a tool to have made, so no path but one
// that is named like Python may ever lead to the interpreter.

type Find = (path: string) => Content | undefined;

/** Python 3.14 adds the last name to a virtualenv. */
const PYTHON = /^(python|pypy|𝜋thon)(\d[\d.]*t?)?$/iu;

export interface LinkRules {
  root: string;
  /** The host's folders whose Python a virtualenv may link to. */
  pythonFolders: () => string[];
  /** The tree as it will be. */
  find: Find;
}

export function mayLinkLand(path: string, target: string, rules: LinkRules): boolean {
  const { root, find } = rules;
  const names = target.split('/').filter((name) => name !== '.');
  // A ".." after a name climbs from wherever that name leads, so a later call could turn the link outward.
  if (names.some((name, index) => name === '..' && index > 0 && names[index - 1] !== '..')) return false;
  const place = placeOf(path, target);
  if (!isInterpreterPath(path, find)) return resolveInside(root, place, find) !== undefined;
  // Its other names lead to the one that leads out.
  const isExit = (each: string): boolean => isInterpreterPath(each, find) && isHostsPython(find(each)?.target, rules);
  return isExit(path) || resolveInside(root, place, (each) => (isExit(each) ? undefined : find(each))) !== undefined;
}

/** Whatever such a link leads to today, a later call could make that a virtualenv's interpreter. */
export function disguisesPython(path: string, target: string): boolean {
  return PYTHON.test(target.slice(target.lastIndexOf('/') + 1)) && !PYTHON.test(basename(path));
}

/** A workspace's package may be a folder named `python`. With a slash at its end, a link can never lead to a file. */
export function pinToFolder(path: string, target: string, root: string, find: Find): string {
  const end = disguisesPython(path, target) ? resolveInside(root, placeOf(path, target), find) : undefined;
  return end !== undefined && isDirectory(find(end)) ? `${target}/` : target;
}

function placeOf(path: string, target: string): string {
  return target.startsWith('/') ? target : childOf(parentOf(path), target);
}

function isInterpreterPath(path: string, find: Find): boolean {
  const folder = parentOf(path);
  return (
    PYTHON.test(basename(path)) &&
    basename(folder) === 'bin' &&
    find(childOf(parentOf(folder), 'pyvenv.cfg'))?.type === 'file'
  );
}

/** By its very spelling, since a way through /proc or /tmp leads elsewhere for each reader and each day. */
function isHostsPython(target: string | undefined, { root, pythonFolders }: LinkRules): boolean {
  if (target === undefined || !PYTHON.test(basename(target))) return false;
  if (!pythonFolders().some((folder) => target === join(folder, basename(target))) || !isProgram(target)) return false;
  return ![target, findRealPath(dirname(target)), findRealPath(target)].some((each) => isInside(each, root));
}
