import fs from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { inspect } from 'node:util';
import { send } from './channel.js';
import { Unusable } from './values.js';

const MAX_CHARS = 20_000;

type Detailed = Partial<Record<'code' | 'path' | 'dest' | 'syscall' | 'stderr' | 'cause' | 'errors' | 'line', unknown>>;

/** Tells the host why a tool ended, and prints what plain Node would. */
export function reportFailure(error: unknown, file: string): void {
  const tell = (fields: object): void => send(JSON.stringify({ type: 'failure', ...fields }));
  if (error instanceof Unusable) return tell({ kind: error.kind, message: error.message });
  const isError = error instanceof Error;
  const message = isError ? `${error.name}: ${error.message}` : `Uncaught ${inspect(error)}`;
  if (
    /^RangeError: (Array buffer allocation failed|Failed to allocate memory|.*could not allocate memory)/.test(
      message,
    ) &&
    !isMadeByHand(error)
  )
    return tell({ kind: 'memory', message });
  const traceback = isError ? describe(error, message, file) : message;
  process.stderr.write(`${traceback}\n`);
  tell({
    kind: 'exception',
    message: message.slice(0, MAX_CHARS),
    traceback: traceback.slice(0, MAX_CHARS),
    ...findCause(error),
  });
}

function describe(error: Error, message: string, file: string): string {
  const isTools = (frame: string): boolean =>
    /^\s+at /.test(frame) && !frame.includes(__dirname) && !/[ (]node:|\(<anonymous>\)/.test(frame);
  const frames = String(error.stack).split('\n').filter(isTools);
  // In a session, the code of earlier calls lies beside this one's.
  const stem = file.replace(/(?<=\/call-)\d+\.[jt]s$/, '');
  const place = frames.find((frame) => frame.includes(stem === file ? `${file}:` : stem));
  const [, at = file, number] = /(.*):(\d+):\d+\)?$/.exec(place?.slice(place.indexOf(stem)) ?? '') ?? [];
  const line = Number(number ?? (error as Detailed).line);
  const source = line > 0 ? [`${at}:${line}`, (readLines(at)[line - 1] ?? '').slice(0, 500), ''] : [];
  const cause = error.cause instanceof Error ? [`Caused by: ${error.cause.name}: ${error.cause.message}`] : [];
  return [...source, message, ...frames, ...cause].join('\n');
}

function readLines(file: string): string[] {
  try {
    return fs.readFileSync(file, 'utf8').split(/\r{0,2}\n|\r/);
  } catch {
    return [];
  }
}

/** The failed system call behind an error, from which the host can tell a refusal. */
function findCause(first: unknown): object {
  let error = first as Detailed | undefined;
  for (let depth = 0; depth < 20 && typeof error === 'object' && (error as unknown) !== null; depth++) {
    const { code, syscall, path, dest, stderr, cause, errors } = error;
    if (typeof code === 'string' && typeof syscall === 'string' && !isMadeByHand(error)) {
      if (['connect', 'send', 'bind'].includes(syscall)) return { errno: code, paths: [], onSocket: true };
      const paths = [path, dest].filter((each) => typeof each === 'string');
      return { errno: code, paths: paths.map((each) => [each, findRealPath(resolve(each))]) };
    }
    if ((typeof stderr === 'string' || Buffer.isBuffer(stderr)) && stderr.length > 0)
      return { said: stderr.toString().slice(-2000) };
    error = (cause ?? (Array.isArray(errors) ? errors[0] : undefined)) as Detailed | undefined;
  }
  return {};
}

/** Whether a line of the tool or of a package made the error, so that the system never said it. */
function isMadeByHand(error: unknown): boolean {
  const frame = /^\s+at (.*)$/m.exec(String((error as Partial<Error>).stack))?.[1] ?? '';
  const [, file, line] = /(?:^|\(|async )((?:file:\/\/)?\/.*):(\d+):\d+\)?$/.exec(frame) ?? [];
  if (!file) return false;
  const lines = readLines(file.startsWith('file:') ? fileURLToPath(file) : file);
  return /Error\(/.test(lines[Number(line) - 1] ?? '');
}

/** Follows links as far as they go, to a path that need not exist. */
function findRealPath(path: string, linksLeft = 40): string {
  if (path === '/') return path;
  const real = join(findRealPath(dirname(path), linksLeft), basename(path));
  try {
    return linksLeft > 0 ? findRealPath(resolve(dirname(real), fs.readlinkSync(real)), linksLeft >> 1) : real;
  } catch {
    return real;
  }
}
