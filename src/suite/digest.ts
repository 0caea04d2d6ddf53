import { hash } from 'node:crypto';

export function hashData(data: unknown): string {
  return hash('sha256', toCanonicalJson(data));
}

/** The same text for the same JSON data, in whatever order its keys were written. */
export function toCanonicalJson(data: unknown): string {
  return JSON.stringify(data ?? null, (_, value: unknown) => {
    if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
    return Object.fromEntries(Object.entries(value).sort(([left], [right]) => compareText(left, right)));
  });
}

/** By code unit, so that no locale changes a digest. */
export function compareText(left: string, right: string): number {
  return left < right ? -1 : Number(left > right);
}
