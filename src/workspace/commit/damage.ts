import { InlineToolError, quotePaths } from '../../base/errors.js';
import { statFile } from '../../files/disk-tree.js';
import type { Content } from '../../files/entry.js';
import { hashIfReadable } from '../../files/file-bytes.js';

/** Whether a file in the state folder still holds the bytes that it was kept for. Old records may lack a digest. */
export async function isSound(file: string, { size, sha256 }: Content): Promise<boolean> {
  const entry = statFile(file);
  if (entry?.type !== 'file' || entry.size !== size) return false;
  return sha256 === undefined || (await hashIfReadable(file)) === sha256;
}

export function refuseDamaged(path: string, file: string): InlineToolError {
  const message =
    `The copy of ${quotePaths([path])} in the state folder is damaged or gone ("${file}"), so nothing was written. ` +
    'Restore it from a backup or do the work again, and keep cleaners out of the state folder.';
  return new InlineToolError('invalid-file', message, { paths: [path] });
}
