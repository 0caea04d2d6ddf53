import picomatch from 'picomatch';
import { ancestorsOf } from '../../workspace/scanner.js';
import { languageOf } from '../project/conventions.js';

/** Tells what the host's `patterns` say of a path. `unnamed` is neither taken nor left out by any of them. */
export function compilePatterns(patterns: string[]): (path: string) => 'taken' | 'excluded' | 'unnamed' {
  const wanted = patterns.filter((glob) => !glob.startsWith('!')).map(compile);
  const unwanted = patterns.filter((glob) => glob.startsWith('!')).map((glob) => compile(glob.slice(1)));
  return (path) => {
    if (unwanted.some((matches) => matches(path))) return 'excluded';
    const isTaken = wanted.length > 0 ? wanted.some((matches) => matches(path)) : languageOf(path) !== undefined;
    return isTaken ? 'taken' : 'unnamed';
  };
}

/** As in .gitignore, a folder stands for all that it holds, and a bare name matches at any depth. */
function compile(glob: string): (path: string) => boolean {
  const trimmed = glob.replace(/\/$/, '');
  if (trimmed === '' || trimmed === '.') return () => true;
  const rooted = trimmed.includes('/') ? trimmed.replace(/^\.?\//, '') || '**' : `**/${trimmed}`;
  const pattern = picomatch.makeRe(rooted, { dot: true, flags: 's' });
  return (path) => [path, ...ancestorsOf(path)].some((each) => pattern.test(each));
}
