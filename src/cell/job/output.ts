/** Keeps the head and the tail of one stream, in memory that does not grow past the limit. */
export class OutputCapture {
  /** The head, then a ring that holds the latest bytes. */
  private bytes = Buffer.alloc(0);
  private total = 0;
  private readonly headBytes: number;

  constructor(private readonly maxBytes: number) {
    this.headBytes = Math.floor(maxBytes / 2);
  }

  add(chunk: Buffer): void {
    const needed = Math.min(this.total + chunk.length, this.maxBytes);
    if (needed > this.bytes.length) this.bytes = Buffer.concat([this.bytes], Math.min(2 * needed, this.maxBytes));
    for (let done = 0; done < chunk.length;) {
      const copied = chunk.copy(this.bytes, this.locateNext(), done);
      done += copied;
      this.total += copied;
    }
  }

  /** The text is within the limit as UTF-8, with the marker and any U+FFFD counted. */
  read(): { text: string; truncated: boolean } {
    const { bytes, total, maxBytes, headBytes } = this;
    const whole = total <= maxBytes ? bytes.subarray(0, total) : undefined;
    const text = whole?.toString();
    if (text !== undefined && Buffer.byteLength(text) <= maxBytes) return { text, truncated: false };
    const next = this.locateNext();
    const start = whole ?? bytes.subarray(0, headBytes);
    const end = whole ?? Buffer.concat([bytes.subarray(next), bytes.subarray(headBytes, next)]);
    const room = maxBytes - mark(total).length;
    if (room < 0) return { text: cut(start, maxBytes, 'head').toString(), truncated: true };
    const [head, tail] = [cut(start, Math.floor(room / 2), 'head'), cut(end, Math.ceil(room / 2), 'tail')];
    return { text: head.toString() + mark(total - head.length - tail.length) + tail.toString(), truncated: true };
  }

  private locateNext(): number {
    const { total, maxBytes, headBytes } = this;
    return total < maxBytes ? total : headBytes + ((total - headBytes) % (maxBytes - headBytes));
  }
}

function mark(omitted: number): string {
  return `\n[... ${omitted} bytes truncated ...]\n`;
}

/** The longest run of whole characters from one end that fits in `room` once decoded. */
function cut(bytes: Buffer, room: number, side: 'head' | 'tail'): Buffer {
  const isContinuation = (at: number): boolean => ((bytes[at] ?? 0) & 0xc0) === 0x80;
  for (let length = Math.min(room, Math.max(0, bytes.length - 1)); ;) {
    for (
      let step = 0;
      step < 3 && length > 0 && isContinuation(side === 'head' ? length : bytes.length - length);
      step++
    )
      length--;
    const part = side === 'head' ? bytes.subarray(0, length) : bytes.subarray(bytes.length - length);
    const excess = Buffer.byteLength(part.toString()) - room;
    if (excess <= 0) return part;
    length -= Math.ceil(excess / 3);
  }
}
