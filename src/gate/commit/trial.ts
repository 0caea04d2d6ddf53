import { createHash } from 'node:crypto';
import type { Draft, FileChange } from '../../index.js';
import { type Assignment, evaluate } from '../evaluate.js';
import { folderOf, languageOf } from '../project/conventions.js';
import { discover } from '../project/discover.js';
import type { Project } from '../project/project.js';
import type { TestResult } from '../runners/runner.js';
import { headlineOf, RAN_NO_TEST, titleOf } from '../verdict/judge.js';
import { clip, fit, type Verdict } from '../verdict/verdict.js';
import type { Attempt, Failure } from './attempt.js';
import { type Declared, readDeclaredTests } from './declared-tests.js';
import { Ledger } from './ledger.js';
import { findRelatedTests, isNewAndEmpty, suggestTestFile } from './related-tests.js';
import { findSources } from './sources.js';

const MOST_FAILURES = 50;
const EVADED = 'The test failed before and did not run now. Put it back: deleting or skipping a test does not mend it.';

export interface MissingTest {
  source: string;
  test: string;
}

export interface Round {
  /** Absent if there was nothing to run. */
  attempt?: Attempt;
  changes: FileChange[];
  missingTests: MissingTest[];
  /** The tests that passed in an earlier round and do not now. */
  broken: string[];
}

interface Plan {
  changes: FileChange[];
  duties: (MissingTest & { related: string[] })[];
  files: string[];
  declared: Map<string, Declared>;
}

/** Tests one draft, round after round. Whatever one round ran, each later one runs too. */
export class Trial {
  readonly attempts: Attempt[] = [];
  /** Every source file that the draft has changed in any round. */
  readonly sources = new Set<string>();
  /** The changed code that the host's patterns neither take nor leave out. */
  unnamed: string[] = [];
  private readonly testFiles = new Set<string>();
  private readonly ledger = new Ledger();

  constructor(
    private readonly site: Pick<Assignment, 'executor' | 'layers' | 'timeoutMs' | 'signal'> & { target: Draft },
    private readonly patterns?: string[],
  ) {}

  async run(): Promise<Round> {
    const [startedAt, start] = [new Date().toISOString(), performance.now()];
    let plan: Plan = { changes: [], duties: [], files: [], declared: new Map() };
    const { verdict, results, failures } = await evaluate({
      ...this.site,
      isSelection: true,
      choose: async (project) => (plan = await this.plan(project)).files,
    });
    const { changes, duties, files, declared } = plan;
    const hasNoTest = results.every(({ outcome }) => outcome === 'skipped') && verdict.summary === RAN_NO_TEST;
    const isJudged = verdict.status !== 'unable_to_evaluate' || hasNoTest;
    const hasPassed = (test: string): boolean =>
      results.some(
        ({ file, outcome }) => outcome === 'passed' && file === (languageOf(test) === 'go' ? folderOf(test) : test),
      );
    const missingTests = duties
      .filter(({ related }) => related.length === 0 || (isJudged && !related.some(hasPassed)))
      .map(({ source, test }) => ({ source, test }));
    if (files.length === 0 && this.attempts.length === 0) return { changes, missingTests, broken: [] };

    const { broken, evaded } =
      isJudged || files.length === 0 ? this.ledger.compare(results, declared) : { broken: [], evaded: [] };
    this.ledger.add(results, declared);
    const gone = [...evaded, ...broken.filter((test) => !results.some((now) => isSameFailure(now, test)))];
    const absent = verdict.status === 'fail' ? evaded : gone;
    const describeAbsence = ({ name, file, outcome }: TestResult): TestResult => {
      const message = outcome === 'failed' ? EVADED : EVADED.replace('failed', 'passed');
      return { name, file, outcome: 'failed', message };
    };
    const absences = absent.map(describeAbsence);
    const attempt: Attempt = {
      attempt: this.attempts.length + 1,
      startedAt,
      durationMs: Math.round(performance.now() - start),
      codeSha256: createHash('sha256').update(JSON.stringify(changes)).digest('hex'),
      testFiles: files,
      verdict: fit(overrule(verdict, absences)),
      failures: [...absences, ...failures].slice(0, MOST_FAILURES).map(toFailure),
    };
    this.attempts.push(attempt);
    return { attempt, changes, missingTests, broken: broken.map(titleOf) };
  }

  private async plan(project: Project): Promise<Plan> {
    const changes = await this.site.target.changes();
    const tests = await discover(project);
    const { sources, unnamed } = await findSources(changes, project, tests, this.patterns);
    this.unnamed = unnamed;
    const duties = [];
    for (const source of sources) {
      const related = await findRelatedTests(project, tests, source);
      if (isNewAndEmpty(source) && related.length === 0) continue;
      this.sources.add(source.path);
      for (const test of related) this.testFiles.add(test);
      // Nobody writes a test for a file that is gone, or empty.
      if (source.kind === 'deleted' || isNewAndEmpty(source)) continue;
      const isFile = related.length === 1 && languageOf(source.path) !== 'rust';
      duties.push({
        source: source.path,
        test: (isFile && related[0]) || suggestTestFile(project, source.path),
        related,
      });
    }
    const isIdle =
      this.attempts.length === 0 && (this.sources.size === 0 || duties.some(({ related }) => related.length === 0));
    const changed = new Set(changes.map(({ path }) => path));
    for (const test of tests) if (changed.has(test)) this.testFiles.add(test);
    const files = isIdle ? [] : tests.filter((test) => this.testFiles.has(test));
    return { changes, duties, files, declared: await readDeclaredTests(project, files) };
  }
}

function isSameFailure(now: TestResult, before: TestResult): boolean {
  return now.outcome === 'failed' && now.name === before.name && now.file === before.file;
}

function overrule(verdict: Verdict, absences: TestResult[]): Verdict {
  if (absences.length === 0) return verdict;
  const errors = absences.map((each) => ({
    severity: 'error' as const,
    description: `${titleOf(each)}: ${each.message ?? ''}`,
  }));
  const summary = `${absences.length} of the tests that ran before did not run now`;
  return { ...verdict, status: 'fail', evaluator_pass: false, findings: [...errors, ...verdict.findings], summary };
}

function toFailure(result: TestResult): Failure {
  const { name, file, type = '', message = '', output = '' } = result;
  const isTold = result.whole && !type;
  return {
    test: name,
    file,
    type,
    message: clip(isTold ? headlineOf(result) : message, 1000),
    output: clip(output, 2000),
  };
}
