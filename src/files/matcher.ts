import picomatch from 'picomatch';
import { parentOf } from './paths.js';

const MAX_READINGS = 256;
const MAX_REMEMBERED = 4096;
const MAX_COMPILED = 256;

/** A service opens a context for each request, with the same globs. */
const compiled = new Map<string, RegExp[]>();

/**
 * Tells whether a path is named by `patterns`. As in .gitignore, a folder stands for all that it holds, a bare name
 * matches at any depth, and `!` takes out.
 */
export function createMatcher(patterns: string[]): (path: string) => boolean {
  const spell = (glob: string): string => spellGlob(glob, true);
  const isListed = compileGlobs(patterns.filter((glob) => !glob.startsWith('!')).map(spell));
  const isExcepted = compileGlobs(patterns.flatMap((glob) => (glob.startsWith('!') ? [spell(glob.slice(1))] : [])));
  return (path) => isListed(path) && !isExcepted(path);
}

/** A glob from the root, with no empty or `.` step. */
export function spellGlob(glob: string, anyDepth: boolean): string {
  const names = glob.split('/').filter((name) => name !== '' && name !== '.');
  if (names.length === 0) return '**';
  return (anyDepth && !glob.replace(/\/+$/, '').includes('/') ? '**/' : '') + names.join('/');
}

/** Tests a path and the folders above it against globs from `spellGlob`. */
export function compileGlobs(globs: string[], nocase = false): (path: string) => boolean {
  if (globs.length === 0) return () => false;
  // The `s` flag lets `**` cross a line break in a name, which would otherwise hide what lies below it.
  const options = { dot: true, nonegate: true, flags: nocase ? 'is' : 's' };
  // Picomatch's short cuts misread quotes.
  const compile = (glob: string): RegExp => picomatch.makeRe(glob, { ...options, fastpaths: !glob.includes('\\') });
  const compileOnce = (glob: string): RegExp[] => {
    const key = `${options.flags}:${glob}`;
    if (compiled.size > MAX_COMPILED) compiled.clear();
    if (!compiled.has(key)) compiled.set(key, listReadings(glob).map(compile));
    return compiled.get(key) ?? [];
  };
  const patterns = globs.flatMap(compileOnce);
  const matches = (path: string): boolean => patterns.some((pattern) => pattern.test(path));
  const folders = new Map<string, boolean>();
  const isCovered = (folder: string): boolean => {
    if (folder === '') return false;
    const answer = folders.get(folder) ?? (isCovered(parentOf(folder)) || matches(folder));
    folders.set(folder, answer);
    return answer;
  };
  return (path) => {
    if (folders.size > MAX_REMEMBERED) folders.clear();
    return isCovered(parentOf(path)) || matches(path);
  };
}

/** Folders have names such as `[...slug]` or `a (b (c))`, so each step of a glob also stands for that very name. */
function listReadings(glob: string): string[] {
  const steps = glob.split('/');
  let readings = [''];
  for (const step of steps) {
    const forms = [...new Set([quoteParentheses(step), quote(step)])];
    readings = readings.slice(0, MAX_READINGS).flatMap((start) => forms.map((form) => `${start}/${form}`));
  }
  return [...new Set([...readings.map((reading) => reading.slice(1)), steps.map(quote).join('/')])];
}

/** `*` and `?` need no quotes, as they match themselves. Picomatch drops backslashes that come in a row. */
function quote(step: string): string {
  return step.replace(/[\\()[\]{}|+@!"^$]/g, (char) => (char === '\\' ? '\\x5c' : `\\${char}`));
}

/** Folders are named `(auth)` or `copy (2)`. Only `(a|b)`, `@(a)` and their like are patterns. */
function quoteParentheses(step: string): string {
  return step.replace(/(?<![?*+@!\\])\(([^()|\\]*)\)/g, '\\($1\\)');
}
