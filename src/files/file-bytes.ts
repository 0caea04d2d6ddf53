import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { promisify } from 'node:util';
import { hasCode, Refusal } from '../base/errors.js';
import { MIB } from '../base/limits.js';
import { withAccess, withParentAccess } from './owner-access.js';
import { createPace } from './pace.js';
import { encodePath } from './paths.js';

// Every read of a sandbox's file goes through `withFile`, which follows no link and waits on no FIFO.

const { O_RDONLY, O_NOFOLLOW, O_NONBLOCK, COPYFILE_EXCL, COPYFILE_FICLONE, COPYFILE_FICLONE_FORCE } = fs.constants;
const LARGE_BYTES = 4 * MIB;
const BLOCK_BYTES = 4096;
/** Fewer bytes of holes are not worth a slower copy. */
const SPARSE_BYTES = 64 * 1024;

export function readBytes(file: string): Promise<Buffer> {
  return withFile(file, (fd, { size }) => (size > LARGE_BYTES ? promisify(fs.readFile)(fd) : fs.readFileSync(fd)));
}

export function hashFile(file: string): Promise<string> {
  return withFile(file, (fd, { size }) => hashOpenFile(fd, size));
}

export async function hashOpenFile(fd: number, size = fs.fstatSync(fd).size): Promise<string> {
  const hash = createHash('sha256');
  await readChunks(fd, size, (chunk) => hash.update(chunk));
  return hash.digest('hex');
}

/** Undefined for a file that is gone, replaced or closed to us. Any other failure says nothing about the file. */
export function hashIfReadable(file: string): Promise<string | undefined> {
  return hashFile(file).catch((error: unknown) => {
    if (hasCode(error, 'ENOENT', 'ENOTDIR', 'ELOOP', 'ENXIO', 'EACCES', 'EPERM', 'conflict')) return undefined;
    throw error;
  });
}

/** Makes a new file with the same bytes and the same holes, as a clone where the file system can. The caller sets its mode. */
export function copyBytes(source: string, target: string): Promise<void> {
  return withFile(source, (fd) => copyOpenFile(fd, target, source));
}

/** The same from a descriptor. Only with the file's `path` can one be copied that its owner may not read. */
export async function copyOpenFile(fd: number, target: string, path?: string): Promise<void> {
  const { size, blocks } = fs.fstatSync(fd);
  // On Linux, copying from the descriptor's own name keeps the checks that were made on opening it.
  const from = process.platform === 'linux' ? `/proc/self/fd/${fd}` : encodePath(path ?? '');
  if (size - blocks * 512 >= SPARSE_BYTES) {
    const cloning = fs.promises.copyFile(from, encodePath(target), COPYFILE_EXCL | COPYFILE_FICLONE_FORCE);
    return cloning.catch(() => copySparsely(fd, size, target));
  }
  const copy = [from, encodePath(target), COPYFILE_EXCL | COPYFILE_FICLONE] as const;
  if (size > LARGE_BYTES) {
    try {
      return await fs.promises.copyFile(...copy);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EACCES') throw error;
    }
  }
  withAccess(path ? [path] : [], () => withParentAccess([target], () => fs.copyFileSync(...copy)));
}

/** Gives an open file the bytes of `source`, and writes only the pieces that differ. It keeps its inode. */
export function overwriteBytes(source: string, target: number): Promise<void> {
  return withFile(source, async (fd, { size }) => {
    const old = Buffer.allocUnsafe(Math.min(size + 1, MIB));
    let length = 0;
    if (fs.fstatSync(target).size < size) fs.ftruncateSync(target, size);
    await readChunks(fd, size, (chunk) => {
      const isSame = chunk.equals(old.subarray(0, fs.readSync(target, old, 0, chunk.length, length)));
      for (let at = 0; !isSame && at < chunk.length;)
        at += fs.writeSync(target, chunk, at, chunk.length - at, length + at);
      length += chunk.length;
    });
    fs.ftruncateSync(target, length);
  });
}

/** A plain copy would fill the holes in. Node cannot ask where they are, so this leaves out each block of zeros. */
async function copySparsely(source: number, size: number, target: string): Promise<void> {
  const zeros = Buffer.alloc(MIB);
  const isHole = (bytes: Buffer): boolean => bytes.equals(zeros.subarray(0, bytes.length));
  const fd = withParentAccess([target], () => fs.openSync(encodePath(target), 'wx', 0o600));
  let length = 0;
  try {
    await readChunks(source, size, (chunk) => {
      for (let at = isHole(chunk) ? chunk.length : 0; at < chunk.length;) {
        const block = chunk.subarray(at, at + BLOCK_BYTES);
        at += isHole(block) ? block.length : fs.writeSync(fd, block, 0, block.length, length + at);
      }
      length += chunk.length;
    });
    fs.ftruncateSync(fd, length);
  } finally {
    fs.closeSync(fd);
  }
}

async function withFile<T>(file: string, use: (fd: number, stats: fs.Stats) => T | Promise<T>): Promise<T> {
  const fd = withAccess([file], () => fs.openSync(encodePath(file), O_RDONLY | O_NOFOLLOW | O_NONBLOCK));
  try {
    const stats = fs.fstatSync(fd);
    if (!stats.isFile()) throw new Refusal({ code: 'conflict', message: `"${file}" is no longer a regular file.` });
    return await use(fd, stats);
  } finally {
    fs.closeSync(fd);
  }
}

async function readChunks(fd: number, size: number, take: (chunk: Buffer) => void): Promise<void> {
  const pace = createPace();
  const buffer = Buffer.allocUnsafe(Math.min(size + 1, MIB));
  for (let length = fs.readSync(fd, buffer); length > 0; length = fs.readSync(fd, buffer)) {
    take(buffer.subarray(0, length));
    await pace();
  }
}
