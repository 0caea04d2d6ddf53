import { parse } from 'yaml';

type Fields = Record<string, unknown>;

const TEXT_KEYS = new Set([
  ...['name', 'description', 'skill', 'id', 'tool', 'args', 'stdin', 'prompt', 'fixture'],
  ...['path', 'pattern', 'called', 'not_called', 'writes_only'],
]);
const JSON_KEYS = new Set(['input', 'equals', 'schema']);
const NESTED_KEYS = new Set(['cases', 'expect']);

/**
 * Where a suite wants text, gives back what was typed: YAML reads `007` as 7 and `1.10` as 1.1. `data` is what `source`
 * was parsed to, within the limits. Where it wants JSON, an integer that lost digits comes back as a bigint, which the
 * schema refuses.
 */
export function keepSpelling(data: unknown, source: string): unknown {
  const typed: unknown = parse(source, {
    schema: 'failsafe',
    merge: true,
    uniqueKeys: false,
    maxAliasCount: -1,
    logLevel: 'silent',
  });
  return respell(data, typed, false);
}

function respell(value: unknown, typed: unknown, isText: boolean): unknown {
  if (Array.isArray(value))
    return value.map((item, index) => respell(item, (typed as unknown[] | null)?.[index], isText));
  if (typeof value !== 'object') return isText && typeof typed === 'string' ? typed : value;
  if (value === null) return value;
  const entries = Object.entries(value as Fields).map(([key, item]) => {
    if (JSON_KEYS.has(key)) return [key, restoreDigits(item, (typed as Fields | null)?.[key])];
    const isKnown = TEXT_KEYS.has(key) || NESTED_KEYS.has(key);
    return [key, isKnown ? respell(item, (typed as Fields | null)?.[key], TEXT_KEYS.has(key)) : item];
  });
  return Object.fromEntries(entries);
}

function restoreDigits(value: unknown, typed: unknown): unknown {
  if (typeof value === 'object' && value !== null) {
    const restore = (item: unknown, key: string | number): unknown =>
      restoreDigits(item, (typed as Fields | null)?.[key]);
    if (Array.isArray(value)) return value.map(restore);
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, restore(item, key)]));
  }
  if (typeof value !== 'number' || typeof typed !== 'string') return value;
  const exact = /^([-+]?\d+|0x[\da-fA-F]+|0o[0-7]+)$/.test(typed) ? BigInt(typed) : undefined;
  return exact === undefined || String(exact) === String(value) ? value : exact;
}
