import type { Evaluation } from '../evaluate.js';
import type { TestResult } from '../runners/runner.js';
import { RAN_NO_TEST, titleOf } from '../verdict/judge.js';
import type { Declared } from './declared-tests.js';
import type { Ledger } from './ledger.js';

const EVADED = 'The test failed before and did not run now. Put it back: deleting or skipping a test does not mend it.';

export interface Run extends Evaluation {
  /** The tests that passed in an earlier round and do not now. */
  broken: string[];
}

/** Fails a run that lacks a test of an earlier round, and enters it in the ledger. */
export function holdToLedger(ledger: Ledger, evaluation: Evaluation, declared: Map<string, Declared>): Run {
  const { verdict, results, failures, files } = evaluation;
  const { broken, evaded } =
    isJudged(evaluation) || files.length === 0 ? ledger.compare(results, declared) : { broken: [], evaded: [] };
  ledger.add(results, declared);
  const gone = [...evaded, ...broken.filter((test) => !results.some((now) => isSameFailure(now, test)))];
  const absences = (verdict.status === 'fail' ? evaded : gone).map(describeAbsence);
  const run = { ...evaluation, broken: broken.map(titleOf) };
  if (absences.length === 0) return run;
  const errors = absences.map((each) => ({
    severity: 'error' as const,
    description: `${titleOf(each)}: ${each.message ?? ''}`,
  }));
  const summary = `${absences.length} of the tests that ran before did not run now`;
  const findings = [...errors, ...verdict.findings];
  return {
    ...run,
    verdict: { ...verdict, status: 'fail', evaluator_pass: false, findings, summary },
    failures: [...absences, ...failures],
  };
}

/** Whether nothing stood in the way of the tests, even if there were none. */
export function isJudged({ verdict, results }: Evaluation): boolean {
  const hasNoTest = results.every(({ outcome }) => outcome === 'skipped') && verdict.summary === RAN_NO_TEST;
  return verdict.status !== 'unable_to_evaluate' || hasNoTest;
}

function isSameFailure(now: TestResult, before: TestResult): boolean {
  return now.outcome === 'failed' && now.name === before.name && now.file === before.file;
}

function describeAbsence({ name, file, outcome }: TestResult): TestResult {
  const message = outcome === 'failed' ? EVADED : EVADED.replace('failed', 'passed');
  return { name, file, outcome: 'failed', message };
}
