import { REFUSAL_NOTE } from './refusal-note.js';
import type { TestResult } from './runner.js';

const NOTES = new RegExp(`(?<=${REFUSAL_NOTE}).+`, 'g');
/** Errors that drop the system's own words, and what is said of a test that waited in vain. */
const CONSEQUENCES =
  /fetch failed|AggregateError|Network Error|timed out|timeout of|resolution is still pending|failed outside its tests/i;
const LOOKUP = /^Error: (getaddrinfo|query\w+) (E[A-Z_]+) /m;

/** Ties the refusals that a file or a run printed to the failures that came of them. */
export function noteRefusals(results: TestResult[], sharedOutput: string): TestResult[] {
  const shared = sharedOutput.match(NOTES) ?? [];
  return results.map((result) => {
    if (result.outcome !== 'failed') return result;
    const { message = '', output = '', type = '' } = result;
    const refusals = [...shared, ...(output.match(NOTES) ?? [])];
    const isAssertion = /Assertion/.test(type);
    // Without its server, a test fails in whatever way it meets the lack.
    const isConsequence =
      !isAssertion && (CONSEQUENCES.test(message) || refusals.some((each) => each.startsWith('listen ')));
    const isRefused =
      refusals.some((each) => isConsequence || message.includes(each)) || (!isAssertion && LOOKUP.test(message));
    return { ...result, network: isRefused ? 'refused' : /Command failed/.test(message) ? 'possible' : 'none' };
  });
}
