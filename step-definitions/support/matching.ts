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

/** Mappings may have more keys than those expected. `null` stands for one that is absent. */
export function assertMatches(actual: unknown, expected: unknown) {
  assert.deepEqual(trim(actual, expected), expected);
}

export function assertContains(whole: string, part: string) {
  assert.ok(whole.includes(part), `"${part}" is not in:\n${whole.slice(0, 4000)}`);
}

function trim(value: unknown, model: unknown): unknown {
  if (!isObject(value) || !isObject(model)) return value ?? null;
  if (Array.isArray(value)) return value.map((item, index) => trim(item, model[index]));
  return Object.fromEntries(Object.keys(model).map((key) => [key, trim(value[key], model[key])]));
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}
