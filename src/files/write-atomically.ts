import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { dirname, join } from 'node:path';

/** A reader finds the whole new file or none of it. With `flush`, so does one who comes after a power cut. */
export function writeAtomically(file: string, text: string, options: { flush?: boolean; mode?: number } = {}): void {
  fs.mkdirSync(dirname(file), { recursive: true });
  const unfinished = join(dirname(file), `.${randomUUID()}.tmp`);
  try {
    fs.writeFileSync(unfinished, text, { ...options, flag: 'wx' });
    fs.renameSync(unfinished, file);
  } catch (error) {
    fs.rmSync(unfinished, { force: true });
    throw error;
  }
}
