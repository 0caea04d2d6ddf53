import { type Assignment, evaluate } from '../evaluate.js';
import { isUnder } from '../project/conventions.js';
import { discover } from '../project/discover.js';
import type { Report, TestResult } from '../runners/runner.js';
import { titleOf } from '../verdict/judge.js';
import { identify } from './ledger.js';

/** What the same tests do without the draft. */
export class Baseline {
  private constructor(
    private readonly results: Map<string, TestResult>,
    private readonly obstacles: string[],
  ) {}

  /** Runs those of `files` that the directory has, or else all of its tests. */
  static async take(site: Omit<Assignment, 'choose' | 'isSelection'>, files?: string[]): Promise<Baseline> {
    const { reports } = await evaluate({
      ...site,
      isSelection: files !== undefined,
      choose: async (project) => (await discover(project)).filter((file) => files?.includes(file) ?? true),
    });
    const obstacles = reports.flatMap((report) => report.obstacles);
    return new Baseline(identify(reports.flatMap(({ results }) => results)), obstacles);
  }

  /** The tests that passed without the draft, and that fail or are missing in `reports`. */
  listLost(reports: Report[]): TestResult[] {
    const now = identify(reports.flatMap(({ results }) => results));
    const isLost = (id: string): boolean => (now.get(id)?.outcome ?? 'failed') === 'failed';
    return [...this.results].flatMap(([id, before]) => (before.outcome === 'passed' && isLost(id) ? [before] : []));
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
