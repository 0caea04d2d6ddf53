import { z } from 'zod';
import { CAPS } from '../base/limits.js';

const MAX_LINE_BYTES = CAPS.valueBytes + 4096;
export const NO_MESSAGE = 'something that is no message';
/** The parser reads no more after this many lines in a row that are no reports. */
export const MAX_REJECTS = 16;
const MAX_BLANKS = 4;
const text = z.string().max(100_000);
const base64 = z.string().refine((each) => !/[^A-Za-z0-9+/=]/.test(each));
const figure = z.number().nonnegative().optional();
const list = z.custom<unknown[]>(Array.isArray);
const runner = z.enum(['python', 'javascript', 'bash']);
const pids = z.array(z.int()).min(1).max(2);

// A runner reports `ready`, reads one job, and reports `started` before any of the tool's code runs: a job whose spare
// died without that is run again. Then come calls to the host, displays, a value or a failure, and the end of the
// process. A session's runner reports `up` in place of `ready`, ends each job with `done`, and takes another.
const reportSchema = z.discriminatedUnion('type', [
  z.object({ type: z.enum(['ready', 'started', 'blank']), call: z.int().optional(), cpuMs: figure }),
  // `after` is the call whose variables it has. `pids` are its own, then that of any helper.
  z.object({ type: z.literal('up'), runner, after: z.int(), pids }),
  z.object({
    type: z.literal('done'),
    call: z.int(),
    status: z.int().min(0).max(255),
    atMs: z.number().optional(),
    leaves: z.enum(['threads', 'requests', 'promises']).nullish(),
  }),
  // An `heir` is a copy that takes the interpreter's place and its pipe.
  z.object({ type: z.literal('exit'), runner, status: z.int().min(0).max(255), heir: pids.optional() }),
  z.object({
    type: z.literal('display'),
    display: z.object({
      text,
      png: base64.optional(),
      jpeg: base64.optional(),
      svg: z.string().optional(),
      html: z.string().optional(),
      markdown: z.string().optional(),
    }),
    isCut: z.boolean().optional(),
    hasFailed: z.boolean().optional(),
  }),
  z.object({ type: z.literal('call'), id: z.int(), name: text, args: list, bytes: list.optional() }),
  z.object({ type: z.literal('value'), value: z.unknown() }),
  z.object({ type: z.literal('usage'), peakBytes: z.number(), cpuMs: figure, residentBytes: figure }),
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

/** Returns the function that takes a channel's bytes. For a line that is no report it calls `reject`. */
export function parseReports(
  take: (report: Report, bytes: number) => void,
  reject: (problem: string) => void,
): (chunk: Buffer) => void {
  let parts: Buffer[] = [];
  let [bytes, rejects, blanks] = [0, 0, 0];
  const refuse = (problem: string): void => {
    rejects++;
    reject(problem);
  };
  return (chunk) => {
    for (let start = 0; rejects < MAX_REJECTS && start < chunk.length;) {
      const end = chunk.indexOf(0x0a, start);
      const part = chunk.subarray(start, end < 0 ? undefined : end);
      start += part.length + 1;
      parts.push(Buffer.from(part));
      bytes += part.length;
      if (end < 0 && bytes <= MAX_LINE_BYTES) return;
      const [line, size] = [parts, bytes];
      [parts, bytes] = [[], 0];
      const report = size > MAX_LINE_BYTES ? undefined : parseLine(Buffer.concat(line).toString());
      blanks = report?.type === 'blank' ? blanks + 1 : 0;
      if (!report || blanks > MAX_BLANKS) refuse(size > MAX_LINE_BYTES ? 'a message of over 16 MiB' : NO_MESSAGE);
      else {
        if (blanks === 0) rejects = 0;
        take(report, size);
      }
    }
  };
}

/** A session's reports start with a line break where an interpreter may have died in the middle of a line. */
function parseLine(line: string): Report | undefined {
  if (line === '') return { type: 'blank' };
  try {
    return reportSchema.safeParse(JSON.parse(line)).data;
  } catch {
    return undefined;
  }
}
