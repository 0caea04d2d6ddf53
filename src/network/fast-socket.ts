import net from 'node:net';
import type { Writable } from 'node:stream';
import { MIB } from '../base/limits.js';

const BUFFER_BYTES = MIB;

/**
 * A connection to a server, whose bytes can go on without a copy. Node allocates for each 64 KiB that it reads, which is
 * most of what a download costs. Until `pourInto`, this is a stream like any other.
 */
export class FastSocket extends net.Socket {
  private sink?: { to: Writable; bytesLeft: number; onFull?: () => void };

  constructor() {
    const onread = {
      buffer: Buffer.allocUnsafeSlow(BUFFER_BYTES),
      callback: (length: number): boolean => this.receive(onread.buffer.subarray(0, length)),
    };
    super({ onread } as net.SocketConstructorOpts);
  }

  /** Writes what comes from now on, up to so many bytes, and then calls `onFull`. It does not pass the end on. */
  pourInto(to: Writable, bytesLeft = Infinity, onFull?: () => void): void {
    this.sink = { to, bytesLeft, onFull };
    this.resume();
  }

  /** Returns whether to read on. The buffer is not used again until its bytes have been written. */
  private receive(chunk: Buffer): boolean {
    const { sink } = this;
    if (!sink) return this.push(Buffer.from(chunk));
    const part = chunk.subarray(0, Math.min(chunk.length, sink.bytesLeft));
    sink.bytesLeft -= part.length;
    this.pause();
    sink.to.write(part, () => (sink.bytesLeft > 0 ? this.resume() : sink.onFull?.()));
    return false;
  }
}
