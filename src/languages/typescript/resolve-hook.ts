// Bundled into the JavaScript runner and into the gate's test runner.
import type { ResolveFnOutput, ResolveHook } from 'node:module';

/** A `resolve` hook's work: tries the name, then each guess as an import of `guessFrom`. */
export async function resolveOrGuess(
  [name, context, next]: Parameters<ResolveHook>,
  guesses: string[],
  guessFrom = context.parentURL,
): Promise<ResolveFnOutput> {
  try {
    return await next(name, context);
  } catch (error) {
    for (const guess of guesses) {
      try {
        return await next(guess, { ...context, parentURL: guessFrom });
      } catch {
        continue;
      }
    }
    throw error;
  }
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
