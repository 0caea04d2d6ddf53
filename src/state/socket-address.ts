import fs from 'node:fs';
import { join } from 'node:path';

export const SOCKET_NAME = 'alive';
/** What `sun_path` holds on macOS, less its NUL. Node cuts a longer path short without a word. */
const MAX_BYTES = 103;

export interface Address {
  path: string;
  close(): void;
}

/** A short name for the socket in a folder: by the folder's descriptor on Linux, and elsewhere by a link if need be. */
export function openAddress(folder: string): Address {
  if (process.platform === 'linux') {
    const fd = fs.openSync(folder, 'r');
    return { path: `/proc/self/fd/${fd}/${SOCKET_NAME}`, close: () => fs.closeSync(fd) };
  }
  const path = join(folder, SOCKET_NAME);
  if (Buffer.byteLength(path) <= MAX_BYTES) return { path, close: () => undefined };
  // Not $TMPDIR, which is long on macOS.
  const near = fs.mkdtempSync('/tmp/inline-tool-');
  fs.symlinkSync(folder, join(near, 'to'));
  return { path: join(near, 'to', SOCKET_NAME), close: () => fs.rmSync(near, { recursive: true, force: true }) };
}
