import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { dirname, join } from 'node:path';

/** A reader finds the whole new file or none of it. */
export function writeAtomically(file: string, text: string, { mode }: { mode?: number } = {}): void {
  using next = nameReplacement(file);
  fs.writeFileSync(next.path, text, { flag: 'wx', mode });
  fs.renameSync(next.path, file);
}

/** The same, for a reader who comes after a power cut too. The event loop goes on while the disk works. */
export async function writeDurably(file: string, text: string): Promise<void> {
  using next = nameReplacement(file);
  await fs.promises.writeFile(next.path, text, { flag: 'wx', flush: true });
  await fs.promises.rename(next.path, file);
}

/** A name beside the file. Whatever is still under it at the end is removed. */
function nameReplacement(file: string): { path: string } & Disposable {
  fs.mkdirSync(dirname(file), { recursive: true });
  const path = join(dirname(file), `.${randomUUID()}.tmp`);
  return { path, [Symbol.dispose]: () => fs.existsSync(path) && fs.rmSync(path) };
}
