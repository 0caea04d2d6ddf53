import fs from 'node:fs';
import { addAbortSignal } from 'node:stream';
import { MIB, readTextFile } from '../skills/read-file.js';
import { refuseUsage } from './exit-status.js';
import { printNote } from './print.js';

/** The executor takes no more. */
const MAX_BYTES = 64 * MIB;
const SOCKET_WAIT_MS = 200;
const NOTE_AFTER_MS = 3000;

/** Reads `--input`: JSON, or `@` and the path of a JSON file. */
export async function readInput(given: string): Promise<unknown> {
  const text = given.startsWith('@') ? (await readTextFile(given.slice(1), MAX_BYTES)).text : given;
  const input = parse(text);
  // Only numbers are looked at, but strings have to be matched to be passed over.
  for (const [token] of /\d{16}/.test(text) ? text.replace(/\\./g, '').matchAll(/"[^"]*"|[-\d][-+.\deE]*/g) : []) {
    if (/^-?\d{16,}$/.test(token) && !isExact(token))
      throw refuseUsage(`--input: ${token.slice(0, 60)} is beyond 2^53 and would lose digits. Put it in quotes.`);
  }
  return input;
}

function isExact(integer: string): boolean {
  return String(Number(integer)) === integer;
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw refuseUsage(
      `--input is not JSON (${(error as Error).message}). Quote it for the shell: --input '{"name": "Ada"}'`,
    );
  }
}

/**
 * Reads a pipe or a file on standard input to its end, since a tool gets all of its stdin at once. A program that
 * spawns us often leaves a socket there that it never writes or closes, so a silent socket counts as empty.
 */
export async function readStdin(isAskedFor: boolean, signal: AbortSignal): Promise<Buffer | undefined> {
  const stats = fs.fstatSync(0);
  if (!isAskedFor && !stats.isFIFO() && !stats.isFile() && !stats.isSocket()) return undefined;
  const silence = new AbortController();
  const timer =
    stats.isSocket() && !isAskedFor
      ? // The poll that comes before an immediate delivers what arrived while this process was busy.
        setTimeout(() => setImmediate(() => size === 0 && silence.abort()), SOCKET_WAIT_MS)
      : setTimeout(
          () =>
            isAskedFor || printNote('Waiting for standard input to end. If the tool needs none, add "< /dev/null".'),
          NOTE_AFTER_MS,
        );
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of addAbortSignal(
      signal,
      addAbortSignal(silence.signal, process.stdin),
    ) as AsyncIterable<Buffer>) {
      clearTimeout(timer);
      size += chunk.length;
      if (size > MAX_BYTES)
        throw refuseUsage('Standard input is over the limit of 64 MiB. Put the data in a file in --dir.');
      chunks.push(chunk);
    }
  } catch (error) {
    if (!signal.aborted && !silence.signal.aborted) throw error;
  } finally {
    clearTimeout(timer);
  }
  return Buffer.concat(chunks);
}
