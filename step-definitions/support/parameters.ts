// The parameters that all steps share. Cucumber also applies a parameter type to any group of a regular expression
// that has the same source, so these spell "any character" as [\s\S], which the steps' own expressions do not.
import { defineParameterType } from '@cucumber/cucumber';
import type { Scenario } from './world.js';

/** A parameter whose values are the keys of `choices`. A step gets what the key stands for. */
export function defineChoice<Value>(name: string, choices: Record<string, Value>) {
  const phrases = Object.keys(choices).map((phrase) => phrase.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'));
  define(name, new RegExp(`(?:${phrases.join('|')})`), (phrase) => choices[phrase]);
}

function define(name: string, regexp: RegExp, transformer: (this: Scenario, text: string) => unknown) {
  defineParameterType({ name, regexp, transformer, useForSnippets: false });
}

function expandInside(this: Scenario, text: string) {
  return this.expand(text.slice(1, -1));
}

/** "notes.txt", or "{outside}/secret". */
define('path', /"[^"]{0,}"/, expandInside);

/** "Any text, "quotes" too". Nothing in it is an escape. */
define('text', /"[\s\S]*"/, expandInside);

/** `print(1)` */
define('code', /`[\s\S]*`/, expandInside);

/** Any value, in YAML. */
define('data', /[\s\S]+/, function (text) {
  return this.parse(text);
});

/** { a: mapping, in: YAML } */
define('fields', /\{[\s\S]*\}/, function (text) {
  return this.parse(text);
});

defineChoice('language', { python: 'python', javascript: 'javascript', typescript: 'typescript', bash: 'bash' });
defineChoice('I', { 'I try to': true, I: false });
defineChoice('access', { writable: true, 'read-only': false });
