import { Refusal } from '../base/errors.js';
import { CAPS, formatBytes } from '../base/limits.js';
import { formatPath } from '../base/parse-options.js';
import { type BytesPath, isBytes, measureBytes, toBase64 } from './json-bytes.js';

type Subject = 'input' | 'value';

/**
 * Like `JSON.stringify`, but refuses what that would alter in silence, and gives up early on what is too large. With
 * `bytesPaths`, bytes are written as base64, and the path to each is added there.
 */
export function toJson(value: unknown, subject: Subject, label: string = subject, bytesPaths?: BytesPath[]): string {
  checkJson(value, subject, label, bytesPaths);
  const replace = (_: string, each: unknown): unknown => (isBytes(each) ? toBase64(each) : each);
  const json = (JSON.stringify(value, bytesPaths?.length ? replace : undefined) as string | undefined) ?? 'null';
  if (Buffer.byteLength(json) > CAPS[`${subject}Bytes`]) throw refuseSize(subject, label);
  return json;
}

export function refuseSize(subject: Subject, label: string = subject): Refusal {
  const limit = `${subject}Bytes` as const;
  return new Refusal({
    code: 'limit',
    limit,
    message: `The ${label} is over the limit of ${formatBytes(CAPS[limit])} (${limit}).`,
    hint: 'Put large data in a file and pass its path.',
  });
}

export function refuseDepth(label: string): Refusal {
  return new Refusal({
    code: 'limit',
    limit: 'depth',
    message: `The ${label} is nested more than ${CAPS.depth} levels deep (depth).`,
    hint: 'Flatten it.',
  });
}

export function refuseForm(subject: Subject, problem: string): Refusal {
  return new Refusal({
    code: subject === 'input' ? 'invalid-input' : 'invalid-output',
    message: `Invalid ${subject === 'input' ? 'input' : 'output'}. ${problem}`,
    hint: 'Use what JSON holds exactly: objects, arrays, strings, finite numbers, booleans and null.',
  });
}

export function checkJson(root: unknown, subject: Subject, label: string = subject, bytesPaths?: BytesPath[]): void {
  if (isPlainJson(root, CAPS[`${subject}Bytes`])) return;
  const path: BytesPath = [];
  const ancestors = new Set<object>();
  // A lower bound on the text's size, which ends the walk of a small graph that unfolds into a huge tree.
  let bytesLeft: number = CAPS[`${subject}Bytes`];
  const refuse = (problem: string): Refusal => refuseForm(subject, `${formatPath(label, path)}: ${problem}`);

  const visit = (given: unknown): void => {
    const value = hasToJson(given) ? given.toJSON() : given;
    bytesLeft -= typeof value === 'string' ? value.length + 2 : 1;
    const isPassed = bytesPaths !== undefined && isBytes(value);
    if (isPassed) bytesLeft -= measureBytes(value, path);
    if (bytesLeft < 0) throw refuseSize(subject, label);
    if (isPassed) return void bytesPaths.push([...path]);
    if (typeof value === 'number' && !Number.isFinite(value)) throw refuse(`${value} has no JSON form`);
    if (['bigint', 'function', 'symbol'].includes(typeof value)) throw refuse(`a ${typeof value} has no JSON form`);
    if (typeof value !== 'object' || value === null) return;
    if (ancestors.has(value)) throw refuse('is cyclic (a circular reference to an object that holds it)');
    if (ancestors.size >= CAPS.depth) throw refuseDepth(label);
    const kind = Object.prototype.toString.call(value).slice(8, -1);
    if (kind !== 'Object' && kind !== 'Array') throw refuse(`a ${kind} has no JSON form`);
    ancestors.add(value);
    for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
      bytesLeft -= typeof key === 'string' ? key.length : 1;
      path.push(key);
      visit((value as Record<PropertyKey, unknown>)[key]);
      path.pop();
    }
    ancestors.delete(value);
  };
  visit(root);
}

/** Passes what `JSON.parse` could have given, in a fraction of its time. It cannot say what is wrong with the rest. */
function isPlainJson(root: unknown, maxBytes: number): boolean {
  let bytesLeft = maxBytes;
  const visit = (value: unknown, depth: number): boolean => {
    if ((bytesLeft -= typeof value === 'string' ? value.length + 2 : 1) < 0) return false;
    if (typeof value !== 'object')
      return typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value);
    if (value === null) return true;
    if (depth >= CAPS.depth || hasToJson(value)) return false;
    if (Array.isArray(value)) {
      for (let index = 0; index < value.length; index++) if (!visit(value[index], depth + 1)) return false;
      return true;
    }
    if (Object.getPrototypeOf(value) !== Object.prototype) return false;
    for (const key in value) {
      bytesLeft -= key.length;
      if (!visit((value as Record<string, unknown>)[key], depth + 1)) return false;
    }
    return true;
  };
  return visit(root, 0);
}

function hasToJson(value: unknown): value is { toJSON(): unknown } {
  return typeof value === 'object' && typeof (value as { toJSON?: unknown } | null)?.toJSON === 'function';
}
