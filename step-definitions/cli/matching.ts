import assert from 'node:assert/strict';

export const show = (value: unknown) => JSON.stringify(value, null, 1)?.slice(0, 6000);

/** Whether the text holds the words, in which "…" stands for any text. */
export function says(text: string, words: string) {
  return spell(words).test(text);
}

export function assertSays(text: string | undefined, words: string) {
  assert.ok(says(text ?? '', words), `"${words}" is not in:\n${text?.slice(0, 6000)}`);
}

/** Fields that `expected` leaves out may be anything, "<absent>" must be missing, and "…" in a text is any text. */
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
