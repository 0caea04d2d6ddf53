import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { promisify } from 'node:util';
import { hasCode, Refusal } from '../base/errors.js';
import { MIB } from '../base/limits.js';
import { withAccess, withParentAccess } from './owner-access.js';
import { createPace } from './pace.js';
import { encodePath } from './paths.js';

// Every read of a sandbox's file goes through `withFile`, which follows no link and waits on no FIFO.

const { O_RDONLY, O_NOFOLLOW, O_NONBLOCK, COPYFILE_EXCL, COPYFILE_FICLONE_FORCE } = fs.constants;
const LARGE_BYTES = 4 * MIB;
const BLOCK_BYTES = 4096;
/** Fewer bytes of holes are not worth a slower copy. */
const SPARSE_BYTES = 64 * 1024;
/** A smaller file is copied in less time than a clone takes to fail. */
const CLONED_BYTES = 256 * 1024;

let zeros: Buffer | undefined;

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
  return withFile(source, (fd) => copyOpenFile(fd, target));
}

/**
 * The same from a descriptor, up to the size that the file has now. Node's own copy would fill the holes in, and never
 * returns if the file shrinks under it.
 */
export async function copyOpenFile(fd: number, target: string): Promise<void> {
  const { size, blocks } = fs.fstatSync(fd);
  if (size >= CLONED_BYTES && (await tryToClone(fd, target))) return;
  const isSparse = size - blocks * 512 >= SPARSE_BYTES;
  const copy = withParentAccess([target], () => fs.openSync(encodePath(target), 'wx', 0o600));
  let length = 0;
  const write = (chunk: Buffer): void => {
    (isSparse ? writeSparsely : writeAt)(copy, chunk, length);
    length += chunk.length;
  };
  try {
    await readChunks(fd, size, write, size);
    if (isSparse) fs.ftruncateSync(copy, length);
  } finally {
    fs.closeSync(copy);
  }
}

/** Gives an open file the bytes of `source`, and writes only the pieces that differ. It keeps its inode. */
export function overwriteBytes(source: string, target: number): Promise<void> {
  return withFile(source, async (fd, { size }) => {
    const old = Buffer.allocUnsafe(Math.min(size + 1, MIB));
    let length = 0;
    if (fs.fstatSync(target).size < size) fs.ftruncateSync(target, size);
    await readChunks(
      fd,
      size,
      (chunk) => {
        if (!chunk.equals(old.subarray(0, fs.readSync(target, old, 0, chunk.length, length))))
          writeAt(target, chunk, length);
        length += chunk.length;
      },
      size,
    );
    fs.ftruncateSync(target, length);
  });
}

/** Copying from the descriptor's own name keeps the checks that were made on opening it. */
function tryToClone(fd: number, target: string): Promise<boolean> {
  return fs.promises.copyFile(`/proc/self/fd/${fd}`, encodePath(target), COPYFILE_EXCL | COPYFILE_FICLONE_FORCE).then(
    () => true,
    () => false,
  );
}

/** Node cannot ask where the holes are, so this leaves out each block of zeros. */
function writeSparsely(fd: number, chunk: Buffer, position: number): void {
  const isHole = (bytes: Buffer): boolean => bytes.equals((zeros ??= Buffer.alloc(MIB)).subarray(0, bytes.length));
  for (let at = isHole(chunk) ? chunk.length : 0; at < chunk.length; at += BLOCK_BYTES) {
    const block = chunk.subarray(at, at + BLOCK_BYTES);
    if (!isHole(block)) writeAt(fd, block, position + at);
  }
}

function writeAt(fd: number, bytes: Buffer, position: number): void {
  for (let at = 0; at < bytes.length;) at += fs.writeSync(fd, bytes, at, bytes.length - at, position + at);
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

async function readChunks(fd: number, size: number, take: (chunk: Buffer) => void, maxBytes = Infinity): Promise<void> {
  const pace = createPace();
  let buffer = Buffer.allocUnsafe(Math.min(size + 1, MIB));
  for (let left = maxBytes; left > 0; await pace()) {
    const length = fs.readSync(fd, buffer, 0, Math.min(left, buffer.length), null);
    if (length === 0) return;
    take(buffer.subarray(0, length));
    left -= length;
    // The file has grown.
    if (length > size && buffer.length < MIB) buffer = Buffer.allocUnsafe(MIB);
  }
}
