// Lets `import` load TypeScript. Node runs these on a thread of their own.
import fs from 'node:fs';
import { createRequire, type LoadHook, type ResolveHook } from 'node:module';
import type * as Transform from './transform.js';

const { stripTypes } = createRequire(import.meta.url)('./transform.cjs') as typeof Transform;

/** TypeScript's authors write `./x.js` or `./x` for the file `x.ts`. */
export const resolve: ResolveHook = async (name, context, next) => {
  try {
    return await next(name, context);
  } catch (error) {
    const guesses = [
      name.replace(/\.([cm]?)js$/, '.$1ts'),
      `${name}.ts`,
      `${name}.js`,
      `${name}/index.ts`,
      `${name}/index.js`,
    ];
    const found = /^[./]/.test(name)
      ? guesses.find((guess) => guess !== name && fs.existsSync(new URL(guess, context.parentURL)))
      : undefined;
    if (found === undefined) throw error;
    return next(found, context);
  }
};

export const load: LoadHook = (url, context, next) => {
  if (!/^file:.*\.[cm]?ts$/.test(url)) return next(url, context);
  const isCommon = url.endsWith('.cts');
  const source = stripTypes(fs.readFileSync(new URL(url), 'utf8'), isCommon);
  return { format: isCommon ? 'commonjs' : 'module', source, shortCircuit: true };
};
