import { isUtf8 } from 'node:buffer';

// A Linux file name is any bytes. Those that are not UTF-8 travel as the lone surrogates U+DC80 to U+DCFF, as they do
// in Python, so a path is a string everywhere and still names the right file.

export function decodeName(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  let name = '';
  for (let at = 0; at < bytes.length;) {
    const length = [1, 2, 3, 4].find((count) => isUtf8(bytes.subarray(at, at + count)));
    name += length ? bytes.toString('utf8', at, at + length) : String.fromCharCode(0xdc00 + bytes.readUInt8(at));
    at += length ?? 1;
  }
  return name;
}

/** The form of a path that `node:fs` takes. */
export function encodePath(path: string): string | Buffer {
  if (!RAW_BYTE.test(path)) return path;
  return Buffer.concat(
    [...path].map((char) => (RAW_BYTE.test(char) ? Buffer.of(char.charCodeAt(0)) : Buffer.from(char))),
  );
}

const RAW_BYTE = /[\udc80-\udcff]/u;

/** Paths in a tree are relative, with "/" between names; its root is "". */
export function childOf(parent: string, name: string): string {
  return parent ? `${parent}/${name}` : name;
}

export function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

/** The folders above a path, nearest first, without the root. */
export function ancestorsOf(path: string): string[] {
  const ancestors = [];
  for (let parent = parentOf(path); parent; parent = parentOf(parent)) ancestors.push(parent);
  return ancestors;
}

/** Like `ancestorsOf`, less those in `seen`, which it adds to. Over many deep paths, each folder is met once. */
export function listNewAncestors(path: string, seen: Set<string>): string[] {
  const ancestors = [];
  for (let parent = parentOf(path); parent && !seen.has(parent); parent = parentOf(parent)) {
    seen.add(parent);
    ancestors.push(parent);
  }
  return ancestors;
}

/** Returns what `pick` says of the nearest folder above a path that it says anything of. It asks once for each. */
export function createAncestorSearch<T>(pick: (folder: string) => T | undefined): (path: string) => T | undefined {
  const answers = new Map<string, T | undefined>();
  const search = (path: string): T | undefined => {
    const folder = parentOf(path);
    if (!answers.has(folder)) answers.set(folder, pick(folder) ?? (folder ? search(folder) : undefined));
    return answers.get(folder);
  };
  return search;
}

/** Sorts a folder before all that it holds. */
export function byPath(left: { path: string }, right: { path: string }): number {
  return left.path < right.path ? -1 : Number(left.path > right.path);
}

export function isTreePath(path: string): boolean {
  return path.split('/').every((name) => name !== '' && name !== '.' && name !== '..' && !name.includes('\0'));
}

/** For absolute, normal paths. A folder counts as inside itself. */
export function isInside(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder === '/' ? folder : `${folder}/`);
}
