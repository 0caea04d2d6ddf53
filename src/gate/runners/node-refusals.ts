import { groupBy } from '../project/conventions.js';
import { REFUSAL_NOTE } from './refusal-note.js';
import type { TestResult } from './runner.js';

const NOTES = new RegExp(`${REFUSAL_NOTE}(.+)`, 'g');
/** Errors that drop the system's own words. */
const WRAPPERS = /fetch failed|AggregateError|Network Error/;
/** A runner's own words for one test. When the whole run timed out, nothing tells which test was waiting. */
const WAITED_IN_VAIN = /test timed out|timeout of|resolution is still pending/i;
const LOOKUP = /^Error: (getaddrinfo|query\w+) E[A-Z_]+ /m;

/**
 * Ties the refusals that were printed to the failures that came of them. `scope` is how finely a runner's output can
 * be told apart: by test, by file, or not at all, in which case `shared` is all of it.
 */
export function noteRefusals(results: TestResult[], scope: 'test' | 'file' | 'run', shared: string): void {
  const failures = results.filter(({ outcome, follows }) => outcome === 'failed' && !follows);
  const keyOf = ({ file, name }: TestResult): string => ({ test: `${file} ${name}`, file, run: '' })[scope];
  for (const group of groupBy(failures, keyOf).values()) {
    const printed = scope === 'run' ? shared : (group[0]?.output ?? '');
    const refusals = [...printed.matchAll(NOTES)].map(([, message = '']) => message);
    const named = group.filter((failure) => namesRefusal(failure, refusals));
    for (const failure of group) {
      const { message = '', type = '' } = failure;
      // A refusal that no error names explains a wait. Without its server, a test fails in whatever way it meets that.
      const isConsequence =
        refusals.length > named.length &&
        !type.includes('Assertion') &&
        (WAITED_IN_VAIN.test(message) || refusals.some((each) => each.startsWith('listen ')));
      const isRefused = isConsequence || named.includes(failure);
      failure.network = isRefused ? 'refused' : message.includes('Command failed') ? 'possible' : 'none';
    }
  }
}

function namesRefusal({ message = '', output = '', type, whole }: TestResult, refusals: string[]): boolean {
  // A process that crashed has no error of its own, only what it printed.
  const said = whole && !type && !message.includes('timed out') ? output.replace(NOTES, '') : message;
  if (refusals.some((each) => said.includes(each))) return true;
  return !type?.includes('Assertion') && (LOOKUP.test(said) || (refusals.length > 0 && WRAPPERS.test(said)));
}
