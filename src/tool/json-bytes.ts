// Bytes travel in JSON as base64. The paths to them go beside the value, so no data can pass for bytes.
import { isUint8Array } from 'node:util/types';

export type BytesPath = (string | number)[];

/** A `Buffer` is not, as it has a JSON form of its own. */
export function isBytes(value: unknown): value is Uint8Array {
  return isUint8Array(value) && !Buffer.isBuffer(value);
}

export function toBase64(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('base64');
}

/** What they take of a limit on size, with their path. */
export function measureBytes(bytes: Uint8Array, path: BytesPath): number {
  return 4 * Math.ceil(bytes.length / 3) + Buffer.byteLength(JSON.stringify(path)) + 1;
}

/** Changes a value that `JSON.parse` gave. The paths may be a tool's, so they follow only what the value itself holds. */
export function restoreBytes(value: unknown, paths: unknown[]): unknown {
  const root = { value };
  for (const path of paths) {
    if (!Array.isArray(path)) throw refusePath();
    let [holder, key]: [unknown, unknown] = [root, 'value'];
    for (const step of path as unknown[]) [holder, key] = [readOwn(holder, key), step];
    const text = readOwn(holder, key);
    if (typeof text !== 'string') throw refusePath();
    // A copy, since a small Buffer lies in a pool beside other data.
    Object.defineProperty(holder, key as string, { value: new Uint8Array(Buffer.from(text, 'base64')) });
  }
  return root.value;
}

function readOwn(holder: unknown, key: unknown): unknown {
  const isKey = typeof key === 'string' || typeof key === 'number';
  if (!isKey || typeof holder !== 'object' || holder === null || !Object.hasOwn(holder, key)) throw refusePath();
  return Reflect.get(holder, key);
}

function refusePath(): Error {
  return new Error('The message names bytes that it does not hold.');
}
