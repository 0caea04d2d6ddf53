import { z } from 'zod';
import { CAPS } from '../base/limits.js';

const MAX_LINE_BYTES = CAPS.valueBytes + 4096;
export const NO_MESSAGE = 'something that is no message';
const text = z.string().max(100_000);

// A runner reports `ready`, reads one job, and reports `started` before any of the tool's code runs: a job whose spare
// died without that is run again. Then come calls to the host, a value or a failure, and the end of the process. For a
// job that `keepsCell`, `done` stands in for that end.
const reportSchema = z.discriminatedUnion('type', [
  z.object({ type: z.enum(['ready', 'started', 'done']) }),
  z.object({ type: z.literal('call'), id: z.int(), name: text, args: z.custom<unknown[]>(Array.isArray) }),
  z.object({ type: z.literal('value'), value: z.unknown() }),
  z.object({ type: z.literal('usage'), peakBytes: z.number() }),
  z.object({
    type: z.literal('failure'),
    kind: z.enum(['exception', 'exit', 'memory', 'threads', 'entry', 'form', 'size', 'depth']),
    message: text,
    traceback: text.optional(),
    errno: text.optional(),
    /** Each as the tool wrote it, and with links resolved. */
    paths: z
      .array(z.tuple([text, text]))
      .max(2)
      .optional(),
    /** Whether the call that failed was a socket's. */
    onSocket: z.boolean().optional(),
    /** The end of a failed child's stderr. */
    said: text.optional(),
  }),
]);

/** What a runner tells the host. The tool can write these too, so none is trusted further than the tool's value. */
export type Report = z.output<typeof reportSchema>;
export type Failure = Extract<Report, { type: 'failure' }>;

/** Returns the function that takes a channel's bytes. After anything that is no report it calls `reject` and reads no more. */
export function parseReports(
  take: (report: Report, bytes: number) => void,
  reject: (problem: string) => void,
): (chunk: Buffer) => void {
  let parts: Buffer[] | undefined = [];
  let bytes = 0;
  const giveUp = (problem: string): void => {
    parts = undefined;
    reject(problem);
  };
  return (chunk) => {
    for (let start = 0; parts && start < chunk.length;) {
      const end = chunk.indexOf(0x0a, start);
      const part = chunk.subarray(start, end < 0 ? undefined : end);
      bytes += part.length;
      if (bytes > MAX_LINE_BYTES) return giveUp('a message of over 16 MiB');
      parts.push(Buffer.from(part));
      if (end < 0) return;
      const report = parseLine(Buffer.concat(parts).toString());
      if (!report) return giveUp(NO_MESSAGE);
      take(report, bytes);
      [parts, bytes, start] = [[], 0, end + 1];
    }
  };
}

function parseLine(line: string): Report | undefined {
  try {
    return reportSchema.safeParse(JSON.parse(line)).data;
  } catch {
    return undefined;
  }
}
