import fs from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { isInside } from './paths.js';

export const SYSTEM_PATH = ['/usr/local/sbin', '/usr/local/bin', '/usr/sbin', '/usr/bin', '/sbin', '/bin'];

interface Search {
  folders?: string[];
  /** Asked only of a file that is a program. */
  passOver?: (file: string) => boolean;
}

/**
 * Looks a program up on the host's PATH, passing over the folders where a tool could have put one: relative ones,
 * those in the sandbox, and the `node_modules/.bin` that `npm run` adds.
 */
export function findProgram(name: string, sandboxDir?: string, search: Search = {}): string | undefined {
  const { folders = listPath(), passOver } = search;
  for (const folder of folders) {
    const file = join(folder, name);
    if (!isAbsolute(folder) || folder.includes('/node_modules/') || !isProgram(file) || passOver?.(file)) continue;
    const places = [fs.realpathSync(folder), fs.realpathSync(file)];
    if (!sandboxDir || !places.some((place) => isInside(place, sandboxDir))) return file;
  }
  return undefined;
}

/** Finds one of the system's own small programs, however short the host's PATH is. */
export function findUtility(name: string): string | undefined {
  return findProgram(name, undefined, { folders: ['/usr/bin', '/bin', '/run/current-system/sw/bin'] });
}

export function isProgram(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

function listPath(): string[] {
  return process.env.PATH?.split(':') ?? SYSTEM_PATH;
}
