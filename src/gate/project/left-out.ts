import { createScope } from '../../files/scope.js';

// What digests leave out: the default lists alone. `verifyRecord` has only a folder, and a context may well protect
// its tests, which a digest has to cover. Walks stay out of what matches, so only a path's end needs a look.
const DEFAULTS = createScope({});

export function isProtected(path: string): boolean {
  return DEFAULTS.isProtected(path.slice(path.lastIndexOf('/') + 1));
}

export function isIgnored(path: string): boolean {
  return DEFAULTS.isIgnored(path.split('/').slice(-2).join('/'));
}
