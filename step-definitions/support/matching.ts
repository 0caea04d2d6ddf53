import assert from 'node:assert/strict';
import { inspect } from 'node:util';

export function show(value: unknown) {
  return inspect(value, { depth: 6, maxStringLength: 2000 }).slice(0, 6000);
}

/** Follows a path such as `error.paths.0`. Only its last key may be absent. */
export function pick(whole: unknown, path: string) {
  return path.split('.').reduce((value, key) => {
    assert.ok(value !== undefined && value !== null, `Nothing holds "${key}" of ${path} in ${show(whole)}`);
    return (value as Record<string, unknown>)[key];
  }, whole);
}

export function assertContains(whole: string, part: string) {
  assert.ok(whole.includes(part), `"${part}" is not in:\n${whole.slice(0, 4000)}`);
}

/** Whether the text holds the words, in which "…" stands for any text. */
export function says(text: string, words: string) {
  return spell(words).test(text);
}

export function assertSays(text: string | undefined, words: string) {
  assert.ok(says(text ?? '', words), `"${words}" is not in:\n${text?.slice(0, 6000)}`);
}

/**
 * Fields that `expected` leaves out may be anything, and "…" in a text is any text.
 * One that is "<absent>" must be missing.
 */
export function assertLike(actual: unknown, expected: unknown, whole = actual) {
  const check = (holds: boolean) => holds || assert.fail(`Expected ${JSON.stringify(expected)} in ${show(whole)}`);
  if (expected === '<absent>') check(actual === undefined);
  else if (typeof expected === 'string') check(typeof actual === 'string' && spell(expected, '^', '$').test(actual));
  else if (typeof expected !== 'object' || expected === null) check(actual === expected);
  else {
    check(typeof actual === 'object' && actual !== null);
    if (Array.isArray(expected)) check(Array.isArray(actual) && actual.length === expected.length);
    for (const [key, value] of Object.entries(expected)) assertLike(Reflect.get(actual as object, key), value, whole);
  }
}

function spell(words: string, start = '', end = '') {
  const parts = words.split('…').map((part) => part.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  return new RegExp(start + parts.join('.*?') + end, 's');
}
