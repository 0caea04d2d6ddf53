import fs from 'node:fs/promises';
import { type DecodedText, decodeText } from '../files/decode-text.js';
import { encodePath } from '../files/paths.js';
import { InlineToolError } from '../index.js';

export const MIB = 2 ** 20;

/** Reads a text file as people save it. Throws `not-found`, or `invalid-file` for what is too large or no text. */
export async function readTextFile(file: string, maxBytes = MIB): Promise<DecodedText> {
  const decoded = decodeText(await readLimitedFile(file, maxBytes));
  if (decoded.text.includes('\0')) throw refuseFile(file, 'This is not a text file. Save it as UTF-8.');
  return decoded;
}

/** Refuses a file by its size before reading it, and waits on no FIFO. */
export async function readLimitedFile(file: string, maxBytes: number): Promise<Buffer> {
  let handle;
  try {
    handle = await fs.open(encodePath(file), fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    const stats = await handle.stat();
    if (!stats.isFile()) throw refuseFile(file, 'This is not a regular file. Give the path of one.');
    if (stats.size > maxBytes) {
      throw refuseFile(file, `The file has ${stats.size} bytes, over the limit of ${maxBytes / MIB} MiB. Split it up.`);
    }
    return await handle.readFile();
  } catch (error) {
    throw explainFileError(file, error);
  } finally {
    await handle?.close();
  }
}

/** An error that starts with `file:line:`, which editors and terminals turn into a link. */
export function refuseFile(file: string, problem: string, line?: number): InlineToolError {
  return new InlineToolError('invalid-file', `${file}${line ? `:${line}` : ''}: ${problem}`, { paths: [file] });
}

/** Puts what the system said of a path into words with a cure. */
export function explainFileError(file: string, error: unknown): InlineToolError {
  if (error instanceof InlineToolError) return error;
  const { code, message } = error as NodeJS.ErrnoException;
  if (code === 'ENOENT' || code === 'ENOTDIR') {
    return new InlineToolError('not-found', `${file}: No such file or folder. Check the path.`, { paths: [file] });
  }
  if (code === 'ELOOP') return refuseFile(file, 'This link is a loop. Remove it, or point it at a file.');
  if (code === 'EACCES') return refuseFile(file, 'Permission denied. Make it readable for this user.');
  return refuseFile(file, `It cannot be read (${message}).`);
}
