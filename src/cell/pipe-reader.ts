import fs from 'node:fs';
import net from 'node:net';
import { isMainThread } from 'node:worker_threads';

/** One buffer serves every pipe, so a flood of output allocates nothing. Each chunk is lent, not given. */
const buffer = Buffer.allocUnsafeSlow(64 * 1024);
/** More than a pipe can hold. Without isolation, a stray child could keep writing for ever. */
const MAX_DRAINED_CHUNKS = 64;

/** Hands on what arrives on a pipe. It never keeps the host alive, and nothing waits for the pipe to close. */
export class PipeReader {
  private readonly socket: net.Socket;

  constructor(
    private readonly fd: number,
    private readonly take: (chunk: Buffer) => void,
  ) {
    const callback = (length: number): boolean => {
      take(buffer.subarray(0, length));
      return true;
    };
    const options = { fd, readable: true, writable: false, onread: { buffer, callback } };
    this.socket = new net.Socket(options).on('error', () => undefined).unref();
    this.socket.resume();
  }

  /** Reads what is in the pipe now. */
  drain(): void {
    try {
      for (let count = 0; count < MAX_DRAINED_CHUNKS && !this.socket.destroyed; count++) {
        const length = fs.readSync(this.fd, buffer);
        if (length === 0) return;
        this.take(buffer.subarray(0, length));
      }
    } catch {
      // EAGAIN: it is empty.
    }
  }

  close(): void {
    this.socket.destroy();
  }
}

/**
 * Opens a FIFO for a `PipeReader`. As a worker thread ends, Node closes each descriptor that `fs.open` gave it and
 * `fs.close` did not take back. A socket closes its own, whose number may by then be another thread's. Node has no
 * public way to a descriptor outside that list, so a worker takes one from a file handle.
 */
export async function openReader(fifo: string): Promise<number> {
  const flags = fs.constants.O_RDONLY | fs.constants.O_NONBLOCK;
  if (isMainThread) return fs.openSync(fifo, flags);
  const handle = await fs.promises.open(fifo, flags);
  const { fd } = handle;
  const key = Object.getOwnPropertySymbols(handle).find(({ description }) => description === 'kHandle');
  (Reflect.get(handle, key ?? '') as { releaseFD(): void }).releaseFD();
  return fd;
}

/** For a descriptor that no `PipeReader` got. A worker's `fs.close` would warn that it never gave it out. */
export function closeReader(fd: number): void {
  new net.Socket({ fd, readable: false, writable: false }).destroy();
}
