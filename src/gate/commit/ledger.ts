import { groupBy } from '../project/conventions.js';
import type { TestResult } from '../runners/runner.js';
import type { Declared } from './declared-tests.js';

/** Remembers every test that an attempt ran, so that a repair cannot win by making one go away. */
export class Ledger {
  private readonly known = new Map<string, TestResult>();
  /** The files that a failure kept from running, as they were written then. */
  private readonly unrun: [file: string, declared: Declared][] = [];

  get isEmpty(): boolean {
    return this.known.size === 0;
  }

  /**
   * `broken` passed before and does not now. `evaded` failed before, and was not run now. A file or a build that
   * failed as a whole has no test to look for, so there one of its tests has to have run, and all that it declared
   * have to remain.
   */
  compare(results: TestResult[], declared: Map<string, Declared>): { broken: TestResult[]; evaded: TestResult[] } {
    const now = identify(results);
    const ran = results.filter(({ outcome }) => outcome !== 'skipped');
    const hasRun = ({ file }: TestResult): boolean =>
      ran.some((result) => file === '' || result.file === file || result.file.startsWith(`${file}/`));
    const isCutShort = ran.some(isNewStop);
    const broken = [];
    const evaded = [];
    for (const [id, before] of this.known) {
      const outcome = now.get(id)?.outcome ?? 'skipped';
      if (before.outcome === 'passed' && outcome !== 'passed') broken.push(before);
      else if (outcome === 'skipped' && !isCutShort && !(before.whole && hasRun(before))) evaded.push(before);
    }
    const named = [...broken, ...evaded];
    for (const [file, before] of this.unrun) {
      for (const name of listLost(file, before, declared.get(file), results)) {
        if (named.some((each) => each.file === file && each.name.endsWith(name))) continue;
        const lost: TestResult = { name, file, outcome: 'failed' };
        named.push(lost);
        evaded.push(lost);
      }
    }
    return { broken, evaded };
  }

  add(results: TestResult[], declared: Map<string, Declared>): void {
    for (const [id, result] of identify(results)) {
      if (result.outcome !== 'skipped' && !result.isOld) this.known.set(id, result);
    }
    const stops = results.filter(isNewStop);
    if (stops.length === 0) return;
    // A crash or a time-out also keeps the files after it from running.
    for (const [file, tests] of declared) {
      const isOwn = (result: TestResult): boolean => result.file === file;
      if (stops.some(isOwn) || !results.some(isOwn)) this.unrun.push([file, tests]);
    }
  }
}

function isNewStop({ outcome, whole, isOld }: TestResult): boolean {
  return outcome === 'failed' && whole === true && !isOld;
}

/** Nothing tells which tests were skipped before, so one more skip in the text puts all that are skipped in doubt. */
function listLost(file: string, before: Declared, now: Declared | undefined, results: TestResult[]): string[] {
  const left = groupBy(now?.names ?? [], (name) => name);
  const missing = before.names.filter((name) => left.get(name)?.pop() === undefined);
  const hasNewSkip = (now?.skips ?? 0) > before.skips;
  const skipped = results.filter((result) => hasNewSkip && result.file === file && result.outcome === 'skipped');
  return [...missing, ...skipped.map(({ name }) => name)];
}

/** Two tests of a file may share a name. */
export function identify(results: TestResult[]): Map<string, TestResult> {
  const counts = new Map<string, number>();
  return new Map(
    results.map((result) => {
      const key = JSON.stringify([result.file, result.name]);
      counts.set(key, (counts.get(key) ?? 0) + 1);
      return [`${key}${counts.get(key) ?? 0}`, result];
    }),
  );
}
