import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';

/** Like `realpath`, for an absolute path whose last names need not exist. */
export function findRealPath(path: string): string {
  return fs.existsSync(path) ? fs.realpathSync(path) : join(findRealPath(dirname(path)), basename(path));
}
