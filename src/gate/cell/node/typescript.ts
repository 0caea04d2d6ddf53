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
  const code = loadCompiler().stripTypes(source, toCommonJs, filePath);
  if (holdsLostCode(source, filePath)) throw new SyntaxError(`${NAMESPACE_LIMIT}, as in ${filePath}.`);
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

function holdsLostCode(source: string, filePath: string): boolean {
  try {
    return loadCompiler().losesCode(source, filePath);
  } catch {
    // Within an ambient declaration a block need not parse, and there is no code.
    return false;
  }
}

/** It is slow to load, so it is a file of its own. */
function loadCompiler(): typeof Sucrase {
  return createRequire(import.meta.url)('./sucrase.cjs') as typeof Sucrase;
}
