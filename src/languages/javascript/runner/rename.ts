import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { dirname, join } from 'node:path';

const { renameSync, rename } = fs;
const renameLater = fs.promises.rename;

/** An overlay cannot rename a folder that was there before, and scratch space is another mount. */
export function adaptRename(): void {
  fs.renameSync = renameOrMove;
  fs.promises.rename = (from, to) => renameLater(from, to).catch((error: unknown) => recover(error, from, to));
  fs.rename = ((from: fs.PathLike, to: fs.PathLike, done: fs.NoParamCallback) =>
    rename(from, to, (error) => {
      try {
        if (error) recover(error, from, to);
      } catch (failure) {
        return done(failure as NodeJS.ErrnoException);
      }
      done(null);
    })) as typeof fs.rename;
  syncBuiltinESMExports();
}

function renameOrMove(from: fs.PathLike, to: fs.PathLike): void {
  try {
    renameSync(from, to);
  } catch (error) {
    recover(error, from, to);
  }
}

function recover(error: unknown, from: fs.PathLike, to: fs.PathLike): void {
  const { code, path = String(from), dest = String(to) } = error as NodeJS.ErrnoException & { dest?: string };
  if (code !== 'EXDEV') throw error;
  move(path, dest);
}

function move(from: string, to: string): void {
  const stats = fs.lstatSync(from);
  // A stand-in is renamed onto the target first, so that the kernel's own rules say whether it may be replaced.
  const standIn = join(dirname(to), `.move-${Math.random().toString(16).slice(2)}`);
  try {
    if (stats.isDirectory()) fs.mkdirSync(standIn);
    else fs.cpSync(from, standIn, { preserveTimestamps: true, verbatimSymlinks: true });
    renameSync(standIn, to);
  } catch (error) {
    if (fs.lstatSync(standIn, { throwIfNoEntry: false })) fs.rmSync(standIn, { recursive: true });
    throw Object.assign(error as Error, { path: from, dest: to });
  }
  if (!stats.isDirectory()) return fs.unlinkSync(from);
  if ((stats.mode & 0o700) !== 0o700) fs.chmodSync(from, stats.mode | 0o700);
  for (const name of fs.readdirSync(from)) renameOrMove(join(from, name), join(to, name));
  fs.chmodSync(to, stats.mode);
  fs.rmdirSync(from);
}
