import { type BytesPath, isBytes, measureBytes, toBase64 } from '../../../tool/json-bytes.js';

const MAX_BYTES = 16 << 20;
const MAX_DEPTH = 200;

/** Something that the host reports under its own code, and not as the tool's exception. */
export class Unusable extends Error {
  constructor(
    readonly kind: string,
    message = `it is over the limit of ${kind}`,
  ) {
    super(message);
  }
}

/**
 * Writes a value as JSON, or says where it has no exact JSON form. `docs/api.md` lists the forms. With `bytesPaths`,
 * bytes are written as base64, and the path to each is added there.
 */
export function encodeValue(root: unknown, subject: string, bytesPaths?: BytesPath[]): string {
  const path: (string | number)[] = [];
  const ancestors = new Set<object>();
  let room = MAX_BYTES;
  const refuse = (problem: string): Unusable => {
    const steps = path.map((step) =>
      /^[A-Za-z_$][\w$]*$/.test(String(step)) ? `.${step}` : `[${JSON.stringify(step)}]`,
    );
    return new Unusable('form', `${subject}${steps.join('')}: ${problem}`);
  };

  const toPlain = (given: unknown): unknown => {
    if (given instanceof Date && Number.isNaN(given.getTime())) throw refuse('an invalid date has no JSON form');
    if (bytesPaths && (Buffer.isBuffer(given) || isBytes(given))) {
      if ((room -= measureBytes(given, path)) < 0) throw new Unusable('size');
      bytesPaths.push([...path]);
      return toBase64(given);
    }
    const value = convert(given);
    room -= typeof value === 'string' ? value.length + 2 : 1;
    if (room < 0) throw new Unusable('size');
    if (typeof value === 'number' && !Number.isFinite(value))
      throw refuse(`${value} has no JSON form; return null in its place`);
    if (typeof value === 'bigint') throw refuse('an integer beyond 2^53 would lose digits; return it as a string');
    if (typeof value === 'function' || typeof value === 'symbol') throw refuse(`a ${typeof value} has no JSON form`);
    if (typeof value !== 'object' || value === null) return value;
    const kind = Object.prototype.toString.call(value).slice(8, -1);
    if (!['Object', 'Array', 'Map', 'Module'].includes(kind)) throw refuse(`a value of type ${kind} has no JSON form`);
    if (ancestors.has(given as object)) throw refuse('is cyclic (a circular reference to an object that holds it)');
    if (ancestors.size >= MAX_DEPTH) throw new Unusable('depth');
    ancestors.add(given as object);
    const plain = (Array.isArray(value) ? [] : Object.create(null)) as Record<string | number, unknown>;
    for (const [key, item] of Array.isArray(value) || value instanceof Map ? value.entries() : Object.entries(value)) {
      if (typeof key !== 'string' && typeof key !== 'number') throw refuse('a key must be a string or a number');
      path.push(key);
      if (Object.hasOwn(plain, key)) throw refuse('two keys have this JSON form');
      plain[key] = toPlain(item);
      path.pop();
    }
    ancestors.delete(given as object);
    return plain;
  };

  const text = (JSON.stringify(toPlain(root)) as string | undefined) ?? 'null';
  const pathsBytes = bytesPaths?.length ? Buffer.byteLength(JSON.stringify(bytesPaths)) : 0;
  if (Buffer.byteLength(text) + pathsBytes > MAX_BYTES) throw new Unusable('size');
  return text;
}

function convert(value: unknown): unknown {
  if (typeof value === 'bigint') return value >= -(2n ** 53n) && value <= 2n ** 53n ? Number(value) : value;
  if (typeof value !== 'object' || value === null || Buffer.isBuffer(value)) return value;
  if (value instanceof Set) return [...(value as Set<unknown>)];
  if (ArrayBuffer.isView(value) && 'length' in value) return Array.from(value as Uint8Array);
  const { toJSON } = value as { toJSON?: unknown };
  return typeof toJSON === 'function' ? (toJSON.call(value) as unknown) : value;
}
