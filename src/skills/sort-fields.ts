import type { Fields, Manifest } from './manifest.js';
import type { KeyPath } from './parse-yaml.js';
import { findKey, type Keys } from './spelling.js';

/** A value, with where it was written. */
export interface Field {
  value: unknown;
  path: KeyPath;
}

export interface SortedFields<Key extends string> {
  known: Partial<Record<Key, Field>>;
  /** Each with the known key that it looks like, if any. */
  others: (Field & { written: string; meant?: Key })[];
}

/** Sorts a mapping's entries by the key that each spells. Two spellings of one key are an error. */
export function sortFields<Key extends string>(
  manifest: Manifest,
  at: KeyPath,
  fields: Fields,
  keys: Keys<Key>,
): SortedFields<Key> {
  const sorted: SortedFields<Key> = { known: {}, others: [] };
  for (const [written, value] of Object.entries(fields)) {
    const path = [...at, written];
    const found = findKey(written, keys);
    const earlier = found?.isExact ? sorted.known[found.key] : undefined;
    if (earlier)
      throw manifest.refuse(path, `"${written}" and "${String(earlier.path.at(-1))}" are the same field. Keep one.`);
    if (found?.isExact) sorted.known[found.key] = { value, path };
    else sorted.others.push({ written, value, path, meant: found?.key });
  }
  return sorted;
}

export function refuseMisspelt(manifest: Manifest, path: KeyPath, meant: string): Error {
  return manifest.refuse(path, `Unknown field "${String(path.at(-1))}". Did you mean "${meant}"?`);
}

/** Shows a value in a message. */
export function quote(value: unknown): string {
  const text = typeof value === 'number' ? String(value) : JSON.stringify(value);
  return text.length > 60 ? `${text.slice(0, 60)}…` : text;
}
