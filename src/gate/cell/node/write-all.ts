import fs from 'node:fs';

// Taken now, since tests replace it with a mock.
const { writeSync } = fs;

/** Node makes the pipes that it shares with other processes non-blocking, so a write can be short or refused. */
export function writeAll(fd: number, text: string): void {
  for (let bytes = Buffer.from(text); bytes.length > 0;) {
    try {
      bytes = bytes.subarray(writeSync(fd, bytes));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}
