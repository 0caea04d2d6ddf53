import { randomBytes } from 'node:crypto';
import fs from 'node:fs/promises';
import { dirname, join } from 'node:path';

/** A reader, or a crash at any moment, finds the whole new file or none of it. */
export async function writeAtomically(file: string, text: string): Promise<void> {
  await fs.mkdir(dirname(file), { recursive: true });
  const unfinished = join(dirname(file), `.${randomBytes(8).toString('hex')}.tmp`);
  try {
    await fs.writeFile(unfinished, text, { flag: 'wx', flush: true });
    await fs.rename(unfinished, file);
  } finally {
    await fs.rm(unfinished, { force: true });
  }
}
