import fs from 'node:fs';
import { hasCode } from '../base/errors.js';
import { createPace } from './pace.js';
import { decodeName } from './paths.js';

export interface Descriptor {
  pid: number;
  /** A path, or a name such as `socket:[12]`. */
  target: string;
  isWritable: boolean;
}

/** The open descriptors of every process that Linux lets this one look at: its own user's, in its own container. */
export async function findDescriptors(isWanted: (target: string) => boolean): Promise<Descriptor[]> {
  const pace = createPace();
  const found = [];
  for (const pid of (peek(() => fs.readdirSync('/proc')) ?? []).map(Number).filter(Boolean)) {
    for (const fd of peek(() => fs.readdirSync(`/proc/${pid}/fd`)) ?? []) {
      const link = `/proc/${pid}/fd/${fd}`;
      const target = peek(() => decodeName(fs.readlinkSync(link, 'buffer')));
      // The link's own mode tells how the file was opened.
      if (target && isWanted(target))
        found.push({ pid, target, isWritable: Boolean(peek(() => fs.lstatSync(link).mode & 0o200)) });
      await pace();
    }
  }
  return found;
}

function peek<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ESRCH', 'EACCES', 'EPERM', 'ENAMETOOLONG')) return undefined;
    throw error;
  }
}
