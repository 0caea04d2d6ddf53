import fs from 'node:fs';
import net from 'node:net';
import { isMainThread } from 'node:worker_threads';

/**
 * Opens one end of a pipe, for a socket to take over. As a worker thread ends, Node closes each descriptor that
 * `fs.open` gave it and `fs.close` did not take back. A socket closes its own, whose number may by then be another
 * thread's. Node has no public way to a descriptor outside that list, so a worker takes one from a file handle.
 */
export async function openEnd(pipe: string, access: 'O_RDONLY' | 'O_WRONLY' | 'O_RDWR' = 'O_RDONLY'): Promise<number> {
  const flags = fs.constants[access] | fs.constants.O_NONBLOCK;
  if (isMainThread) return fs.openSync(pipe, flags);
  const handle = await fs.promises.open(pipe, flags);
  const { fd } = handle;
  const key = Object.getOwnPropertySymbols(handle).find(({ description }) => description === 'kHandle');
  (Reflect.get(handle, key ?? '') as { releaseFD(): void }).releaseFD();
  return fd;
}

/** For a descriptor that no socket got. A worker's `fs.close` would warn that it never gave it out. */
export function closeEnd(fd: number): void {
  new net.Socket({ fd, readable: false, writable: false }).destroy();
}
