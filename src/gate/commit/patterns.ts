import { createMatcher } from '../../files/matcher.js';
import { languageOf } from '../project/conventions.js';

/** Tells what the host's `patterns` say of a path. `unnamed` is neither taken nor left out by any of them. */
export function compilePatterns(patterns: string[]): (path: string) => 'taken' | 'excluded' | 'unnamed' {
  const wanted = patterns.filter((glob) => !glob.startsWith('!'));
  const isWanted = wanted.length > 0 ? createMatcher(wanted) : (path: string) => languageOf(path) !== undefined;
  const isExcluded = createMatcher(patterns.flatMap((glob) => (glob.startsWith('!') ? [glob.slice(1)] : [])));
  return (path) => (isExcluded(path) ? 'excluded' : isWanted(path) ? 'taken' : 'unnamed');
}
