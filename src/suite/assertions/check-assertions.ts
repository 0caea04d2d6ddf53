import { setImmediate } from 'node:timers/promises';
import { listSome } from '../../base/clip-text.js';
import type { Evidence } from '../adapters/host-adapter.js';
import { toCanonicalJson } from '../digest.js';
import { excerpt, messageOf, quote } from '../excerpt.js';
import { capture } from '../files/capture.js';
import type { Change } from '../files/snapshot.js';
import type { Check } from '../run.js';
import type { Assertion, AssertionOf } from './assertion.js';
import { checkContent, checkExistence, type Files } from './check-file.js';
import { checkPattern, checkPatternInStart, checkSchema } from './check-text.js';
import { checkWrites } from './check-writes.js';
import { fail, type Finding, PASS, unknown, unseen } from './finding.js';

/** What is known of a finished attempt. */
export interface Outcome {
  dir: string;
  evidence: Evidence;
  changes: Change[];
}

const BUSY_MS = 50;

export async function checkAssertions(expected: readonly Assertion[], outcome: Outcome): Promise<Check[]> {
  const { dir, evidence } = outcome;
  // A tool that crashes at once would otherwise pass "writes nothing else".
  const hasFailed = evidence.error !== undefined || (evidence.exitCode !== undefined && evidence.exitCode !== 0);
  const isImplied = hasFailed && !expected.some(({ type }) => type === 'exit_code');
  const assertions: readonly Assertion[] = isImplied ? [{ type: 'exit_code', equals: 0 }, ...expected] : expected;

  const paths = assertions.flatMap((each) => ('path' in each && each.type !== 'file_exists' ? (each.path ?? []) : []));
  const files = { dir, captured: await capture(dir, paths) };
  const checks = [];
  for (const assertion of assertions) {
    const start = performance.now();
    checks.push({ type: assertion.type, claim: describeClaim(assertion), ...tryToCheck(assertion, outcome, files) });
    // Other attempts have deadlines, and a worker has locks to renew.
    if (performance.now() - start > BUSY_MS) await setImmediate();
  }
  return checks;
}

function tryToCheck(assertion: Assertion, outcome: Outcome, files: Files): Finding {
  try {
    return check(assertion, outcome, files);
  } catch (error) {
    return unknown(`It could not be checked: ${messageOf(error)}.`);
  }
}

function check(assertion: Assertion, { evidence, changes }: Outcome, files: Files): Finding {
  switch (assertion.type) {
    case 'exit_code':
      return checkExit(assertion, evidence);
    case 'file_exists':
      return checkExistence(assertion, files);
    case 'file_valid':
    case 'file_content_matches':
      return checkContent(assertion, assertion.path, files);
    case 'json_schema':
      if (assertion.path !== undefined) return checkContent(assertion, assertion.path, files);
      return checkValue(evidence, (json) => checkSchema(assertion.schema, json, 'the value'));
    case 'trace':
      return checkTrace(assertion, evidence);
    case 'side_effect':
      return checkWrites(assertion, changes, evidence.writes !== undefined);
    case 'value':
      return checkValue(evidence, (json) =>
        json === toCanonicalJson(assertion.equals) ? PASS : fail(`The value is ${quote(evidence.value)}.`),
      );
    case 'stdout':
      if (evidence.stdout === undefined) return unseen('the output');
      return (evidence.truncated ? checkPatternInStart : checkPattern)(assertion, evidence.stdout, 'the output');
  }
}

function checkExit({ equals }: AssertionOf<'exit_code'>, { exitCode, error }: Evidence): Finding {
  // A call can exit with 0 and still fail, by writing to a protected path or breaking its output schema.
  if (exitCode === equals && (equals !== 0 || error === undefined)) return PASS;
  if (exitCode === undefined && (equals !== 0 || error === undefined)) return unseen('the exit code');
  const ending = exitCode ? `It exited with ${exitCode}` : 'It failed';
  if (error !== undefined) return fail(`${ending}: ${excerpt(error.split('\n', 1).join(''), 500)}`);
  return fail(exitCode === null ? 'It was stopped.' : `It exited with ${String(exitCode)}.`);
}

function checkValue({ value, error }: Evidence, checkJson: (json: string) => Finding): Finding {
  if (value !== undefined) return checkJson(toCanonicalJson(value));
  return error === undefined ? unseen('a value') : fail('It failed, and gave no value.');
}

function checkTrace({ called = [], not_called = [] }: AssertionOf<'trace'>, { trace }: Evidence): Finding {
  if (!trace) return unseen('which tools were called');
  const wrong = [
    ...called.filter((name) => !trace.includes(name)).map((name) => `${quote(name)} was not called`),
    ...not_called.filter((name) => trace.includes(name)).map((name) => `${quote(name)} was called`),
  ];
  if (wrong.length === 0) return PASS;
  return fail(`${listSome(wrong)}. The calls were: ${listSome(trace.map(quote)) || 'none'}.`);
}

/** An assertion's fields on one line, much as the suite file has them. */
function describeClaim(assertion: Assertion): string {
  const entries = Object.entries(assertion).filter(([key, value]) => key !== 'type' && value !== undefined);
  return entries.map(([key, value]) => `${key}: ${quote(value)}`).join(', ');
}
