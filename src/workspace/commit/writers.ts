import { quotePaths, Refusal } from '../../base/errors.js';
import { findDescriptors } from '../../files/descriptors.js';
import type { Tree } from '../../files/tree.js';
import { isOnLocalFileSystem } from '../staging/overlay-survey.js';
import { writerHelper } from './writer-helper.js';

/** Throws if a file is open for writing. Replacing it would leave its writer on the old inode, where all is lost. */
export async function checkWriters(paths: string[], tree: Tree): Promise<void> {
  if (paths.length === 0 || process.platform !== 'linux') return;
  const files = paths.map((path) => tree.locate(path));
  const letters = await writerHelper.ask(files, tree.root);
  const [written, unknown] = [new Set<string>(), new Set<string>()];
  for (const [index, file] of files.entries()) {
    // A network file system refuses leases for reasons of its own.
    if (letters[index] === 'w' && isOnLocalFileSystem(file)) written.add(file);
    else if (letters[index] !== 'n') unknown.add(file);
  }
  const descriptors = unknown.size > 0 ? await findDescriptors((target) => unknown.has(target)) : [];
  for (const { target, isWritable } of descriptors) if (isWritable) written.add(target);
  if (written.size === 0) return;
  const open = paths.filter((path) => written.has(tree.locate(path)));
  throw new Refusal({
    code: 'conflict',
    message: `Conflict: another process has ${quotePaths(open)} open for writing, so nothing was written.`,
    hint: 'Wait until it is closed. To read a live database, copy it and its -wal file to $TMPDIR and open the copy.',
    paths: open,
  });
}
