import { createRequire } from 'node:module';
import type * as Sucrase from './sucrase.js';

/** A file that declares no test but loads one of these is a script of assertions, and counts as one test. */
export const ASSERTION_LIBRARY = /^(node:)?(assert|chai|expect|expect\.js|should|tape|tap|uvu)(\/|$)/;

/** Strips types, and moves no line. The compiler is slow to load, so it is a file of its own. */
export function compile(source: string, filePath: string, toCommonJs: boolean): string {
  const { transform } = createRequire(import.meta.url)('./sucrase.cjs') as typeof Sucrase;
  return transform(source.replace(/^\uFEFF/, ''), {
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
