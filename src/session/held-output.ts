import type { JobRecord } from '../cell/job/job-record.js';
import { OutputCapture } from '../cell/job/output.js';

type Stream = 'stdout' | 'stderr';

const MAX_BYTES = 64 * 1024;

/** What a session prints between calls: both ends of it wait for the next call. */
export class HeldOutput {
  private readonly streams = new Map<Stream, { capture: OutputCapture; bytes: number }>();

  /** Returns whether the stream is being flooded. */
  add(chunk: Buffer, name: Stream): boolean {
    const stream = this.streams.get(name) ?? { capture: new OutputCapture(MAX_BYTES), bytes: 0 };
    this.streams.set(name, stream);
    stream.capture.add(chunk);
    stream.bytes += chunk.length;
    return stream.bytes > MAX_BYTES;
  }

  /** Returns whether any of it was cut. */
  moveTo(record: JobRecord): boolean {
    const held = [...this.streams].map(([name, { capture }]) => ({ name, ...capture.read() }));
    this.streams.clear();
    for (const { name, text } of held) record.addOutput(Buffer.from(text), name);
    return held.some(({ truncated }) => truncated);
  }
}
