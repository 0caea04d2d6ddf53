import fs from 'node:fs';
import net from 'node:net';
import { type BytesPath, restoreBytes } from '../../../tool/json-bytes.js';
import type { RunnerJob, SessionJob } from '../../language.js';
import { encodeValue } from './values.js';

const [ORDERS_FD, REPORTS_FD] = [3, 4];
/** Well below the point at which the host takes calls for a flood. */
const [MAX_OPEN_CALLS, MAX_OPEN_BYTES] = [32, 128 << 20];

// Kept from before the tool runs, since it may replace them.
const { readSync, writeSync } = fs;
const { parse } = JSON;

interface Reply {
  id: number;
  value?: unknown;
  bytes?: BytesPath[];
  error?: string;
}

export function send(line: string): void {
  const bytes = Buffer.from(`${line}\n`);
  for (let done = 0; done < bytes.length;) done += writeSync(REPORTS_FD, bytes, done);
}

/** Output that Node has queued would be lost at a time-out. */
export function unbufferOutput(): void {
  for (const stream of [process.stdout, process.stderr]) {
    (stream as unknown as { _handle?: { setBlocking(on: boolean): void } })._handle?.setBlocking(true);
  }
}

export function readJob(): RunnerJob {
  const chunks: Buffer[] = [];
  while (chunks.at(-1)?.at(-1) !== 0x0a) {
    const chunk = Buffer.allocUnsafe(1 << 16);
    const length = readSync(ORDERS_FD, chunk);
    if (length === 0) process.exit(1);
    chunks.push(chunk.subarray(0, length));
  }
  return parse(Buffer.concat(chunks).toString()) as RunnerJob;
}

const open = new Map<number, { bytes: number; resolve: (reply: Reply) => void }>();
const waiting: { id: number; line: string; resolve: (reply: Reply) => void }[] = [];
let orders: net.Socket | undefined;
let takeJob: ((job: SessionJob) => void) | undefined;
let count = 0;

/** For a session, whose jobs come between the host's answers. */
export function listenForJobs(take: (job: SessionJob) => void): void {
  takeJob = take;
  orders = listen();
}

/** The code that waits for them never goes on. */
export function forgetHostCalls(): void {
  open.clear();
  waiting.length = 0;
}

/** A host function threw, or could not be called. */
export class HostError extends Error {
  override name = 'HostError';
}

/** The tool's `host`: one method for each of the host's functions. */
export function createHost(names: string[], isInJob = (): boolean => true): object {
  const call = async (name: string, args: unknown[]): Promise<unknown> => {
    if (!isInJob()) throw new Error('the host can be called only while a call runs');
    const id = ++count;
    const paths: BytesPath[] = [];
    const fields = `"args":${encodeValue(args, 'arguments', paths)},"bytes":${JSON.stringify(paths)}`;
    const line = `{"type":"call","id":${id},"name":${JSON.stringify(name)},${fields}}`;
    (orders ??= listen()).ref();
    const reply = await new Promise<Reply>((resolve) => {
      waiting.push({ id, line, resolve });
      sendWaiting();
    });
    if (reply.error !== undefined) throw new HostError(reply.error);
    return restoreBytes(reply.value, reply.bytes ?? []);
  };
  const callSafely = (name: string, args: unknown[]): Promise<unknown> =>
    call(name, args).catch((error: unknown) => {
      throw error instanceof HostError ? error : new HostError(`Cannot call host.${name}: ${(error as Error).message}`);
    });
  return Object.fromEntries(names.map((name) => [name, (...args: unknown[]) => callSafely(name, args)]));
}

function sendWaiting(): void {
  while (
    open.size < MAX_OPEN_CALLS &&
    [...open.values()].reduce((sum, { bytes }) => sum + bytes, 0) <= MAX_OPEN_BYTES
  ) {
    const next = waiting.shift();
    if (!next) return;
    open.set(next.id, { bytes: Buffer.byteLength(next.line), resolve: next.resolve });
    send(next.line);
  }
}

function take(order: Reply | SessionJob): void {
  if ('call' in order) return takeJob?.(order);
  open.get(order.id)?.resolve(order);
  if (open.delete(order.id)) sendWaiting();
  if (open.size === 0 && !takeJob) orders?.unref();
}

function listen(): net.Socket {
  let rest = '';
  return new net.Socket({ fd: ORDERS_FD, readable: true, writable: false })
    .setEncoding('utf8')
    .on('data', (text: string) => {
      const lines = text.split('\n');
      lines[0] = rest + (lines[0] ?? '');
      rest = lines.pop() ?? '';
      for (const line of lines) take(parse(line) as Reply | SessionJob);
    });
}
