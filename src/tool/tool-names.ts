import { keepStart } from '../base/clip-text.js';

const MAX_LENGTH = 64;

/**
 * Returns one valid and unique name for each one given, in order, and none of those `taken`. A name that is valid as
 * it stands, which `makeValid` leaves alone, is kept by the first that has it.
 */
export function assignToolNames(
  wanted: (string | undefined)[],
  taken: Iterable<string> = [],
  makeValid: (name: string) => string = makeToolName,
): string[] {
  // Both SDKs look tools up in a plain object, where "constructor" and its like are there already.
  const used = new Set([...Object.getOwnPropertyNames(Object.prototype), ...taken]);
  const claim = (name: string): boolean => !used.has(name) && Boolean(used.add(name));
  const kept = wanted.map((name) => (name !== undefined && makeValid(name) === name && claim(name) ? name : undefined));
  const counts = new Map<string, number>();
  return kept.map((name, index) => {
    if (name !== undefined) return name;
    const base = makeValid(wanted[index] ?? '');
    for (let count = counts.get(base) ?? 1; ; count++) {
      const suffix = count === 1 ? '' : `_${count}`;
      const candidate = keepStart(base, MAX_LENGTH - suffix.length) + suffix;
      counts.set(base, count);
      if (claim(candidate)) return candidate;
    }
  });
}

/** By the strictest of the rules that model providers and MCP have for a tool's name. */
export function makeToolName(name: string, fallback = 'inline_tool'): string {
  if (/^[A-Za-z_][\w-]{0,63}$/.test(name)) return name;
  const words = name
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .split(/[^\w-]+/);
  const plain = words.filter(Boolean).join('_') || fallback;
  return (/^[A-Za-z_]/.test(plain) ? plain : `_${plain}`).slice(0, MAX_LENGTH);
}
