import { type Assignment, evaluate } from '../evaluate.js';
import { isUnder } from '../project/conventions.js';
import { discover } from '../project/discover.js';
import type { Report, TestResult } from '../runners/runner.js';
import { titleOf } from '../verdict/judge.js';
import { identify } from './ledger.js';

const SKIPPED = 'The test passes without the draft, and is skipped with it.';

/** What the same tests do without the draft. */
export class Baseline {
  private constructor(
    private readonly results: Map<string, TestResult>,
    private readonly obstacles: string[],
    /** Why there is nothing to compare with, if the run does not count. */
    readonly abstention?: string,
  ) {}

  /** Runs those of `files` that the directory has, or else all of its tests. */
  static async take(site: Omit<Assignment, 'choose' | 'isSelection'>, files?: string[]): Promise<Baseline> {
    const { reports, verdict, isInconclusive } = await evaluate({
      ...site,
      isSelection: files !== undefined,
      choose: async (project) => (await discover(project)).filter((file) => files?.includes(file) ?? true),
    });
    const obstacles = reports.flatMap((report) => report.obstacles);
    return new Baseline(
      identify(reports.flatMap(({ results }) => results)),
      obstacles,
      isInconclusive ? verdict.summary : undefined,
    );
  }

  /** The tests that passed without the draft, and that fail or are missing in `reports`. */
  listLost(reports: Report[]): TestResult[] {
    const now = identify(reports.flatMap(({ results }) => results));
    const isLost = (id: string): boolean => (now.get(id)?.outcome ?? 'failed') === 'failed';
    return [...this.results].flatMap(([id, before]) => (before.outcome === 'passed' && isLost(id) ? [before] : []));
  }

  /** Whether some tests were kept from running here, by more than an obstacle that `reports` meet too. */
  hasGap(reports: Report[]): boolean {
    const shared = reports.flatMap(({ obstacles }) => obstacles);
    const isCutShort = [...this.results.values()].some(({ endsRun }) => endsRun);
    return this.abstention !== undefined || isCutShort || this.obstacles.some((each) => !shared.includes(each));
  }

  /** Fails the tests that passed here and are skipped in `reports`. In the `edited` files it only names them. */
  markNewSkips(reports: Report[], edited: string[]): Report[] {
    const now = identify(reports.flatMap(({ results }) => results));
    const passed = [...this.results].filter(([, { outcome }]) => outcome === 'passed');
    const silenced = new Map<TestResult, TestResult[]>();
    const missing = new Set(passed.flatMap(([id, before]) => (now.has(id) ? [] : [before])));
    for (const [id, result] of now) {
      if (result.outcome !== 'skipped') continue;
      const before = this.results.get(id);
      // A file or a class that skips itself gives one result, under a name of its own, in place of its tests'.
      const tests = before
        ? [before]
        : [...missing].filter((each) => each.file === result.file && missing.delete(each));
      silenced.set(
        result,
        tests.filter(({ outcome }) => outcome === 'passed'),
      );
    }
    const fail = ({ name, file }: TestResult): TestResult => ({ name, file, outcome: 'failed', message: SKIPPED });
    return reports.map((report) => {
      const meant = report.results.flatMap((each) => (edited.includes(each.file) ? (silenced.get(each) ?? []) : []));
      const results = report.results.flatMap((each) => {
        const tests = edited.includes(each.file) ? [] : (silenced.get(each) ?? []);
        return tests.length > 0 ? tests.map(fail) : [each];
      });
      const titles = meant.slice(0, 10).map(titleOf).join(', ');
      const cautions = titles ? [`The draft skips ${meant.length} of the tests that passed before: ${titles}`] : [];
      return { ...report, results, cautions };
    });
  }

  hasObstacle(obstacle: string): boolean {
    return this.obstacles.includes(obstacle);
  }

  /**
   * Marks the failures that the draft did not cause, except in the `needed` files. No words of a test's can earn the
   * mark: the same test has to have failed without the draft, and must hide no test that passed there.
   */
  markOldFailures(reports: Report[], needed: string[] = []): Report[] {
    const now = identify(reports.flatMap(({ results }) => results));
    const missing = [...this.results].filter(([id, { outcome }]) => outcome === 'passed' && !now.has(id));
    const old = new Set<TestResult>();
    for (const [id, result] of now) {
      const before = this.results.get(id);
      if (result.outcome !== 'failed' || before?.outcome !== 'failed') continue;
      const mayHide = result.whole === true || result.message !== before.message;
      if (mayHide && missing.some(([, { file }]) => isUnder(file, result.file))) continue;
      if (!needed.some((file) => isUnder(file, result.file))) old.add(result);
    }
    return reports.map((report) => ({
      ...report,
      results: report.results.map((result) => (old.has(result) ? { ...result, isOld: true } : result)),
      obstacles: [...report.obstacles, ...report.results.filter((each) => old.has(each) && each.endsRun).map(explain)],
    }));
  }
}

function explain(result: TestResult): string {
  return `${titleOf(result)} failed before the edit too, but keeps other tests from running. Mend or skip it first. ${result.message ?? ''}`;
}
