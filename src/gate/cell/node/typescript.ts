import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { NAMESPACE_LIMIT } from '../../runners/namespace-limit.js';
import type * as Sucrase from './sucrase.js';

/** A file that declares no test but loads one of these is a script of assertions, and counts as one test. */
export const ASSERTION_LIBRARY = /^(node:)?(assert|chai|expect|expect\.js|should|tape|tap|uvu)(\/|$)/;
export const DECLARES_COMMONJS_NAME = /\b(const|let)(?=\s+(require|__dirname|__filename)\s*[=:])/g;

/** Strips types, and moves no line. */
export function compile(source: string, filePath: string, toCommonJs: boolean): string {
  const code = strip(source, filePath, toCommonJs);
  if (losesCode(source, filePath)) throw new SyntaxError(`${NAMESPACE_LIMIT}, as in ${filePath}.`);
  return toCommonJs ? provideImportMeta(code, filePath) : code;
}

/** A runner or a test may `require` a file that was written as a module, and so makes its own `__dirname` or `require`. */
function provideImportMeta(code: string, filename: string): string {
  if (!code.includes('import.meta')) return code;
  const facts = JSON.stringify({ url: pathToFileURL(filename).href, filename, dirname: dirname(filename) });
  const meta = `Object({ ...${facts}, resolve: (name) => require('url').pathToFileURL(require.resolve(name)).href })`;
  const tokens = [...loadCompiler().tokenizer(code, { ecmaVersion: 'latest' })];
  return tokens
    .filter(({ type, start }) => type.keyword === 'import' && code.startsWith('import.meta', start))
    .reduceRight((text, { start }) => text.slice(0, start) + meta + text.slice(start + 'import.meta'.length), code)
    .replace(DECLARES_COMMONJS_NAME, 'var');
}

/** Sucrase drops a namespace whole. Were it a bare block, any code in it would be left over. */
function losesCode(source: string, filePath: string): boolean {
  const asBlocks = source.replace(/(?:\bexport\s+)?\b(?<!declare\s+)namespace[ \t]+[\w$.]+\s*\{/g, '{');
  if (asBlocks === source) return false;
  const measure = (text: string): number =>
    [...loadCompiler().tokenizer(strip(text, filePath, false), { ecmaVersion: 'latest' })].filter(
      ({ type }) => !['{', '}', ';'].includes(type.label),
    ).length;
  try {
    return measure(asBlocks) > measure(source);
  } catch {
    // Within an ambient declaration a block need not parse, and there is no code.
    return false;
  }
}

/** It is slow to load, so it is a file of its own. */
function loadCompiler(): typeof Sucrase {
  return createRequire(import.meta.url)('./sucrase.cjs') as typeof Sucrase;
}

function strip(source: string, filePath: string, toCommonJs: boolean): string {
  return loadCompiler().transform(source.replace(/^\uFEFF/, ''), {
    filePath,
    transforms: [
      'typescript',
      ...(filePath.endsWith('x') ? ['jsx' as const] : []),
      ...(toCommonJs ? ['imports' as const] : []),
    ],
    jsxRuntime: 'automatic',
    production: true,
    disableESTransforms: true,
    preserveDynamicImport: true,
  }).code;
}

/** TypeScript's authors write `./x.js` or `./x` for the file `x.ts`. */
export function listGuesses(name: string): string[] {
  if (!/^[./]/.test(name)) return [];
  const endings = ['.ts', '.tsx', '.js', '/index.ts', '/index.tsx', '/index.js'];
  const guesses = [
    name.replace(/\.([cm]?)js$/, '.$1ts'),
    name.replace(/\.jsx?$/, '.tsx'),
    ...endings.map((ending) => name + ending),
  ];
  return guesses.filter((guess) => guess !== name);
}
