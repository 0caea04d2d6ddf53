import { keepEnds } from '../base/clip-text.js';
import type { FileChange, ToolError, ToolResult } from '../index.js';
import { findModelHint } from './model-hint.js';

/** What a model is told of a call. Empty fields are left out, and its JSON never passes {@link MAX_REPORT_BYTES}. */
export interface Report {
  success: boolean;
  error?: Pick<ToolError, 'code' | 'message' | 'hint' | 'traceback'>;
  value?: unknown;
  /** In place of a value that is too large: the start and the end of its JSON. */
  valuePreview?: string;
  stdout?: string;
  stderr?: string;
  /** The text of each. */
  displays?: string[];
  /** Of a session's variables, unless they are as the code left them. */
  state?: 'restored' | 'lost';
  changes?: Pick<FileChange, 'path' | 'kind'>[];
  /** How many more there were. */
  changesLeftOut?: number;
  /** Whether the changes were kept. */
  committed?: boolean;
  /** What went otherwise than the tool may think. */
  notices?: string[];
  truncated?: true;
}

export const MAX_REPORT_BYTES = 24 * 1024;
const MAX_MESSAGE_BYTES = 2048;
const MAX_CHANGES_BYTES = 4096;
const MAX_NOTICES = 8;
const MAX_NOTICE_BYTES = 512;
/** The keys, commas and flags that are added after the room has been shared out. */
const FRAME_BYTES = 224;

export function reportResult(result: ToolResult): Report {
  const error = result.error && reportRefusal(result.error).error;
  const changes = reportChanges(result);
  const notices = result.notices.slice(0, MAX_NOTICES).map((notice) => clip(notice, MAX_NOTICE_BYTES));
  const value = result.success && result.value !== null ? JSON.stringify(result.value) : '';
  const shown = (result.displays ?? []).map(({ text, markdown }) => markdown ?? text);
  const trace = result.error?.traceback ?? '';
  // A notebook's errors are frequent, and a traceback twice is most of their cost.
  const complaints = result.state && trace ? dropTraceback(result.stderr, trace) : result.stderr;
  const texts = [value, result.stdout, complaints, trace, ...shown];
  const sizes = texts.map((text, index) => (index === 0 ? Buffer.byteLength(text) : measure(text)));
  const rooms = share(MAX_REPORT_BYTES - FRAME_BYTES - measure({ error, changes, notices }), sizes);
  const isCut = sizes.map((size, index) => size > (rooms[index] ?? 0));
  const [valuePreview, stdout, stderr, traceback, ...displays] = texts.map((text, index) =>
    isCut[index] ? clip(text, rooms[index] ?? 0) : text,
  );
  return {
    success: result.success,
    ...(error && { error: { ...error, ...(traceback && { traceback }) } }),
    ...(value && (isCut[0] ? { valuePreview } : { value: JSON.parse(value) as unknown })),
    ...(stdout && { stdout }),
    ...(stderr && { stderr }),
    ...(displays.length > 0 && { displays }),
    ...(result.state && result.state !== 'kept' && { state: result.state }),
    ...changes,
    ...(notices.length > 0 && { notices }),
    ...((result.truncated || isCut.includes(true)) && { truncated: true }),
  };
}

export function reportRefusal(error: ToolError): Report {
  const { code, message } = error;
  const hint = findModelHint(error);
  return {
    success: false,
    error: { code, message: clip(message, MAX_MESSAGE_BYTES), ...(hint && { hint: clip(hint, MAX_MESSAGE_BYTES) }) },
  };
}

/** Keeps the start and the end of a text, within so many bytes of JSON. A verdict is usually on the last line. */
export function clip(text: string, maxBytes: number): string {
  if (text.length <= maxBytes && measure(text) <= maxBytes) return text;
  for (let half = Math.min(maxBytes, text.length) >> 1; ; half = Math.floor(half * 0.9)) {
    const clipped = keepEnds(text, half, (leftOut) => `\n[… ${leftOut} characters left out …]\n`);
    if (half === 0 || measure(clipped) <= maxBytes) return clipped;
  }
}

/** It ends stderr, with the same lines but for the folders of their files. */
function dropTraceback(stderr: string, traceback: string): string {
  const [lines, own] = [stderr.trimEnd().split('\n'), traceback.trimEnd().split('\n')];
  const start = lines.length - own.length;
  const toEnd = (line = ''): string => line.slice(line.lastIndexOf('/') + 1).replace(/^.*["(](?=call-\d)/, '');
  const isCopy = start >= 0 && own.every((line, index) => toEnd(line) === toEnd(lines[start + index]));
  return isCopy ? [...lines.slice(0, start), ''].join('\n') : stderr;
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
    if (bytes > MAX_CHANGES_BYTES) break;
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

export function measure(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}
