import { hash } from 'node:crypto';
import { isRecord } from '../base/is-record.js';

/** The same for equal values, whatever the order of their keys. */
export function hashJson(value: unknown): string {
  return hash('sha256', JSON.stringify(value, normalize));
}

export function freezeDeeply<T>(value: T): T {
  const pending: unknown[] = [value];
  while (pending.length > 0) {
    const each = pending.pop();
    if (typeof each !== 'object' || each === null) continue;
    for (const inner of Object.values(Object.freeze(each))) pending.push(inner);
  }
  return value;
}

/**
 * Providers parse arguments before we see them, so only the value can tell. From 1e21 on, one of few digits is taken
 * for a float such as 6.02e23.
 */
export function holdsRoundedNumber(value: unknown): boolean {
  const pending: unknown[] = [value];
  while (pending.length > 0) {
    const each = pending.pop();
    if (typeof each === 'object' && each !== null) for (const inner of Object.values(each)) pending.push(inner);
    if (typeof each !== 'number' || Math.abs(each) <= Number.MAX_SAFE_INTEGER) continue;
    if (!/^-?\d(\.\d{1,14})?e/.test(String(each))) return true;
  }
  return false;
}

/** A history can hold pictures as bytes, and whatever a schema once made of a call's input. */
function normalize(this: Record<string, unknown>, key: string, value: unknown): unknown {
  const given = this[key];
  if (given instanceof Uint8Array || given instanceof ArrayBuffer) return hash('sha256', new Uint8Array(given));
  if (typeof value === 'bigint') return String(value);
  return isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}
