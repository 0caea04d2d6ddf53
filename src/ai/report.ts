import type { FileChange, ToolError, ToolResult } from '../index.js';
import { findModelHint } from './model-hint.js';

/** What a model is told of a call. Empty fields are left out, and its JSON never passes {@link MOST_REPORT_BYTES}. */
export interface Report {
  success: boolean;
  error?: Pick<ToolError, 'code' | 'message' | 'hint' | 'traceback'>;
  value?: unknown;
  /** In place of a value that is too large: the start and the end of its JSON. */
  valuePreview?: string;
  stdout?: string;
  stderr?: string;
  changes?: Pick<FileChange, 'path' | 'kind'>[];
  /** How many more there were. */
  changesLeftOut?: number;
  /** Whether the changes were kept. */
  committed?: boolean;
  truncated?: true;
}

export const MOST_REPORT_BYTES = 24 * 1024;
const MOST_MESSAGE_BYTES = 2048;
const MOST_CHANGES_BYTES = 4096;
/** The keys, commas and flags that are added after the room has been shared out. */
const FRAME_BYTES = 128;

export function reportResult(result: ToolResult): Report {
  const error = result.error && reportRefusal(result.error).error;
  const changes = reportChanges(result);
  const value = result.success && result.value !== null ? JSON.stringify(result.value) : '';
  const texts = [value, result.stdout, result.stderr, result.error?.traceback ?? ''];
  const sizes = texts.map((text, index) => (index === 0 ? Buffer.byteLength(text) : measure(text)));
  const rooms = share(MOST_REPORT_BYTES - FRAME_BYTES - measure({ error, changes }), sizes);
  const isCut = sizes.map((size, index) => size > (rooms[index] ?? 0));
  const [valuePreview, stdout, stderr, traceback] = texts.map((text, index) =>
    isCut[index] ? clip(text, rooms[index] ?? 0) : text,
  );
  return {
    success: result.success,
    ...(error && { error: { ...error, ...(traceback && { traceback }) } }),
    ...(value && (isCut[0] ? { valuePreview } : { value: JSON.parse(value) as unknown })),
    ...(stdout && { stdout }),
    ...(stderr && { stderr }),
    ...changes,
    ...((result.truncated || isCut.includes(true)) && { truncated: true }),
  };
}

export function reportRefusal(error: ToolError): Report {
  const { code, message } = error;
  const hint = findModelHint(error);
  return {
    success: false,
    error: { code, message: clip(message, MOST_MESSAGE_BYTES), ...(hint && { hint: clip(hint, MOST_MESSAGE_BYTES) }) },
  };
}

/** Keeps the start and the end of a text, within so many bytes of JSON. A verdict is usually on the last line. */
export function clip(text: string, mostBytes: number): string {
  if (text.length <= mostBytes && measure(text) <= mostBytes) return text;
  for (let half = Math.min(mostBytes, text.length) >> 1; ; half = Math.floor(half * 0.9)) {
    const head = text.slice(0, half).replace(/[\ud800-\udbff]$/, '');
    const tail = text.slice(text.length - half).replace(/^[\udc00-\udfff]/, '');
    const clipped = `${head}\n[… ${text.length - head.length - tail.length} characters left out …]\n${tail}`;
    if (half === 0 || measure(clipped) <= mostBytes) return clipped;
  }
}

function reportChanges({
  changes: all,
  committed,
}: ToolResult): Pick<Report, 'changes' | 'changesLeftOut' | 'committed'> {
  if (all.length === 0) return {};
  const changes = [];
  let bytes = 0;
  for (const { path, kind, type } of all) {
    const change = { path: type === 'directory' ? `${path}/` : path, kind };
    bytes += measure(change) + 1;
    if (bytes > MOST_CHANGES_BYTES) break;
    changes.push(change);
  }
  return { changes, ...(all.length > changes.length && { changesLeftOut: all.length - changes.length }), committed };
}

/** Gives each part an equal share, and what a small one does not need to the larger ones. */
function share(room: number, sizes: number[]): number[] {
  const rooms = [...sizes];
  const order = [...sizes.entries()].sort(([, left], [, right]) => left - right);
  for (const [rank, [index, size]] of order.entries()) {
    room -= rooms[index] = Math.min(size, Math.floor(room / (order.length - rank)));
  }
  return rooms;
}

function measure(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}
