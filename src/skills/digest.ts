import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import fs from 'node:fs/promises';
import { join } from 'node:path';
import { encodePath } from '../files/paths.js';
import { MIB, refuseFile } from './read-file.js';

const MAX_BYTES = 256 * MIB;

/** One digest of the names and bytes of some regular files in a folder. */
export async function digestFiles(root: string, paths: string[]): Promise<string> {
  const whole = createHash('sha256');
  let bytes = 0;
  for (const path of [...new Set(paths)].sort()) {
    const file = encodePath(join(root, path));
    bytes += (await fs.stat(file)).size;
    if (bytes > MAX_BYTES)
      throw refuseFile(root, `The skill is over the limit of ${MAX_BYTES / MIB} MiB. Move its data out.`);
    const hash = createHash('sha256');
    for await (const chunk of createReadStream(file)) hash.update(chunk as Buffer);
    whole.update(encodePath(`${path}\0${hash.digest('hex')}\n`));
  }
  return whole.digest('hex');
}
