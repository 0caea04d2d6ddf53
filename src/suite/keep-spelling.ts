import { parse } from 'yaml';

type Fields = Record<string, unknown>;

const TEXT_KEYS = new Set([
  ...['name', 'description', 'skill', 'id', 'tool', 'args', 'stdin', 'prompt', 'fixture'],
  ...['path', 'pattern', 'called', 'not_called', 'writes_only'],
]);
const NESTED_KEYS = new Set(['cases', 'expect']);

/**
 * Where a suite wants text, gives back what was typed: YAML reads `007` as 7 and `1.10` as 1.1. `data` is what `source`
 * was parsed to, within the limits.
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
    const isKnown = TEXT_KEYS.has(key) || NESTED_KEYS.has(key);
    return [key, isKnown ? respell(item, (typed as Fields | null)?.[key], TEXT_KEYS.has(key)) : item];
  });
  return Object.fromEntries(entries);
}
