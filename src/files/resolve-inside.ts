import type { Content } from './entry.js';
import { childOf, isInside, parentOf } from './paths.js';

const MAX_LINKS = 40;

/**
 * Follows a path through a tree as the kernel would, and returns where it ends, which need not exist. Returns
 * undefined if any step leaves the tree. A loop of links, which leads nowhere, ends on one of its links.
 */
export function resolveInside(
  root: string,
  path: string,
  find: (path: string) => Content | undefined,
): string | undefined {
  let at = '';
  let links = 0;
  const steps: string[] = [];
  const follow = (next: string): boolean => {
    if (next.startsWith('/')) {
      if (!isInside(next, root)) return false;
      at = '';
    }
    steps.push(
      ...next
        .slice(next.startsWith('/') ? root.length : 0)
        .split('/')
        .reverse(),
    );
    return true;
  };

  if (!follow(path)) return undefined;
  for (let name = steps.pop(); name !== undefined; name = steps.pop()) {
    if (name === '' || name === '.') continue;
    if (name === '..') {
      if (at === '') return undefined;
      at = parentOf(at);
      continue;
    }
    const target = find(childOf(at, name))?.target;
    if (target === undefined) at = childOf(at, name);
    else if (++links > MAX_LINKS) return childOf(at, name);
    else if (!follow(target)) return undefined;
  }
  return at;
}
