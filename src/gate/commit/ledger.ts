import type { TestResult } from '../runners/runner.js';

/** Remembers every test that an attempt ran, so that a repair cannot win by making one go away. */
export class Ledger {
  private readonly known = new Map<string, TestResult>();

  /**
   * `broken` passed before and does not now. `evaded` failed before, and was not run now. A file or a build that
   * failed as a whole has no test to look for, so there one of its tests has to have run.
   */
  compare(results: TestResult[]): { broken: TestResult[]; evaded: TestResult[] } {
    const now = identify(results);
    const ran = results.filter(({ outcome }) => outcome !== 'skipped');
    const hasRun = ({ file }: TestResult): boolean =>
      ran.some((result) => file === '' || result.file === file || result.file.startsWith(`${file}/`));
    const isCutShort = ran.some(({ outcome, whole }) => outcome === 'failed' && whole);
    const broken = [];
    const evaded = [];
    for (const [id, before] of this.known) {
      const outcome = now.get(id)?.outcome ?? 'skipped';
      if (before.outcome === 'passed' && outcome !== 'passed') broken.push(before);
      else if (outcome === 'skipped' && !isCutShort && !(before.whole && hasRun(before))) evaded.push(before);
    }
    return { broken, evaded };
  }

  add(results: TestResult[]): void {
    for (const [id, result] of identify(results)) {
      if (result.outcome !== 'skipped') this.known.set(id, result);
    }
  }
}

/** Two tests of a file may share a name. */
function identify(results: TestResult[]): Map<string, TestResult> {
  const counts = new Map<string, number>();
  return new Map(
    results.map((result) => {
      const key = JSON.stringify([result.file, result.name]);
      counts.set(key, (counts.get(key) ?? 0) + 1);
      return [`${key}${counts.get(key) ?? 0}`, result];
    }),
  );
}
