// Lets `import` load TypeScript. Node runs these on a thread of their own.
import fs from 'node:fs';
import { createRequire, type LoadHook, type ResolveHook } from 'node:module';
import type * as Transform from './transform.js';
import { listGuesses, resolveOrGuess } from '../../typescript/resolve-hook.js';

const { compile } = createRequire(import.meta.url)('./transform.cjs') as typeof Transform;

export const resolve: ResolveHook = (...args) =>
  resolveOrGuess(
    args,
    listGuesses(args[0]).filter((guess) => !guess.endsWith('.tsx')),
  );

export const load: LoadHook = (url, context, next) => {
  if (!/^file:.*\.[cm]?ts$/.test(url)) return next(url, context);
  const isCommon = url.endsWith('.cts');
  const source = compile(fs.readFileSync(new URL(url), 'utf8'), isCommon);
  return { format: isCommon ? 'commonjs' : 'module', source, shortCircuit: true };
};
