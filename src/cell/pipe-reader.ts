import fs from 'node:fs';
import net from 'node:net';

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

  /** Reads nothing for a moment, so that the writer has to wait. */
  rest(ms: number): void {
    this.socket.pause();
    setTimeout(() => this.socket.resume(), ms).unref();
  }

  close(): void {
    this.socket.destroy();
  }
}
