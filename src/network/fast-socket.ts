import net from 'node:net';
import type { Writable } from 'node:stream';
import { MIB } from '../base/limits.js';

const FIRST_BYTES = 16 * 1024;

/**
 * A connection to a server, whose bytes can go on without a copy. Node allocates for each 64 KiB that it reads, which is
 * most of what a download costs. Until `pourInto`, this is a stream like any other.
 */
export class FastSocket extends net.Socket {
  private sink?: { to: Writable; bytesLeft: number; onFull?: () => void };

  constructor() {
    // Most answers are small, and a large buffer for each would keep the collector busy.
    let buffer = Buffer.allocUnsafeSlow(FIRST_BYTES);
    const callback = (length: number): boolean => {
      const chunk = buffer.subarray(0, length);
      if (length === FIRST_BYTES && buffer.length === FIRST_BYTES) buffer = Buffer.allocUnsafeSlow(MIB);
      return this.receive(chunk);
    };
    const onread = { buffer: () => buffer, callback };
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
