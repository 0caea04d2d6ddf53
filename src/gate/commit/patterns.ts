import picomatch from 'picomatch';
import { foldersAbove, languageOf } from '../project/conventions.js';

/** What the host's `patterns` say of a path. `unnamed` is neither taken nor left out by any of them. */
export function matchPatterns(patterns: string[], path: string): 'taken' | 'excluded' | 'unnamed' {
  const wanted = patterns.filter((glob) => !glob.startsWith('!'));
  if (patterns.some((glob) => glob.startsWith('!') && matches(glob.slice(1), path))) return 'excluded';
  const isTaken = wanted.length > 0 ? wanted.some((glob) => matches(glob, path)) : languageOf(path) !== undefined;
  return isTaken ? 'taken' : 'unnamed';
}

/** As in .gitignore, a folder stands for all that it holds, and a bare name matches at any depth. */
function matches(glob: string, path: string): boolean {
  const trimmed = glob.replace(/\/$/, '');
  if (trimmed === '' || trimmed === '.') return true;
  const rooted = trimmed.includes('/') ? trimmed.replace(/^\.?\//, '') || '**' : `**/${trimmed}`;
  const pattern = picomatch.makeRe(rooted, { dot: true, flags: 's' });
  return [path, ...foldersAbove(path)].some((each) => each !== '' && pattern.test(each));
}
