import { hash } from 'node:crypto';
import type { Draft, FileChange } from '../../index.js';
import { type Assignment, evaluate, noteUnrun } from '../evaluate.js';
import { belongsToTests, languageOf } from '../project/conventions.js';
import { discover, findUnit } from '../project/discover.js';
import type { Project } from '../project/project.js';
import type { Report, TestResult } from '../runners/runner.js';
import { headlineOf, warn } from '../verdict/judge.js';
import { clip, fit } from '../verdict/verdict.js';
import type { Attempt, Failure } from './attempt.js';
import { Baseline } from './baseline.js';
import { readDeclaredTests } from './declared-tests.js';
import { holdToLedger, isJudged, type Run } from './hold-to-ledger.js';
import { Ledger } from './ledger.js';
import { makePlan, type MissingTest, type Plan } from './plan.js';

const MAX_FAILURES = 50;

export interface Round {
  /** Absent if there was nothing to run, or if the draft changes no source and broke no test that can be run. */
  attempt?: Attempt;
  changes: FileChange[];
  missingTests: MissingTest[];
  /** The changed code that the host's patterns neither take nor leave out. */
  unnamed: string[];
  /** The round's last run. */
  run: Run;
}

/** Tests one draft, round after round: the related tests, then all. Whatever one round ran, each later one runs too. */
export class Trial {
  readonly attempts: Attempt[] = [];
  /** Every source file that the draft has changed in any round. */
  readonly sources = new Set<string>();
  private readonly testFiles = new Set<string>();
  private readonly ledgers = { related: new Ledger(), whole: new Ledger() };
  /** For the related tests alone. The whole suite has the last word, so its baseline is always new. */
  private readonly baselines = new Map<string, Baseline>();

  constructor(
    private readonly site: Pick<Assignment, 'executor' | 'layers' | 'timeoutMs' | 'signal'> & { target: Draft },
    private readonly rules: { patterns?: string[]; relatedMustPass: boolean },
  ) {}

  async run(): Promise<Round> {
    const [startedAt, start] = [new Date().toISOString(), performance.now()];
    const { plan, related } = await this.runRelated();
    const { changes, unnamed } = plan;
    const missingTests = plan.duties
      .filter((duty) => duty.related.length === 0 || (isJudged(related) && !hasPass(related, duty.related)))
      .map(({ source, test }) => ({ source, test }));
    const isIdle = related.files.length === 0 && related.verdict.status !== 'fail';
    const isDue = missingTests.length === 0 && (isIdle || related.verdict.status === 'pass');
    const isFirst = this.attempts.length === 0;
    const whole = isDue && (changes.length > 0 || !isFirst) ? await this.runWhole(plan, related) : undefined;
    const run = whole?.run ?? related;
    const round = { changes, missingTests, unnamed, run };
    if (isIdle && isFirst && !whole?.mayHaveBroken && !this.site.signal?.aborted) return round;

    const attempt: Attempt = {
      attempt: this.attempts.length + 1,
      startedAt,
      durationMs: Math.round(performance.now() - start),
      codeSha256: hash('sha256', JSON.stringify(changes)),
      testFiles: related.files,
      ranWholeSuite: whole !== undefined,
      verdict: fit(run.verdict),
      failures: run.failures.slice(0, MAX_FAILURES).map(toFailure),
    };
    this.attempts.push(attempt);
    return { ...round, attempt };
  }

  private async runRelated(): Promise<{ plan: Plan; related: Run }> {
    let plan: Plan = { changes: [], tests: [], sources: [], related: [], duties: [], unnamed: [] };
    const choose = async (project: Project): Promise<string[]> => {
      plan = await makePlan(project, await this.site.target.changes(), this.rules.patterns);
      for (const source of plan.sources) this.sources.add(source);
      if (this.sources.size === 0) return [];
      for (const test of plan.related) this.testFiles.add(test);
      const lacksTests = this.attempts.length === 0 && plan.duties.some(({ related }) => related.length === 0);
      return lacksTests ? [] : plan.tests.filter((test) => this.testFiles.has(test));
    };
    const review = async (reports: Report[], project: Project, files: string[]): Promise<Report[]> => {
      const results = reports.flatMap((report) => report.results);
      if (!results.some(({ outcome }) => outcome === 'failed')) return reports;
      // With no passing test, nothing vouches for a source, so its failures count however old they are.
      const needed = plan.duties.flatMap(({ related }) => (hasPass({ project, results }, related) ? [] : related));
      if (needed.length > 0 && files.every((file) => needed.includes(file))) return reports;
      const baseline = this.baselines.get(files.join('\0')) ?? (await this.takeBaseline(files));
      this.baselines.set(files.join('\0'), baseline);
      return baseline.markOldFailures(
        reports,
        needed.map((test) => findUnit(project, test)),
      );
    };
    const related = await this.evaluate('related', choose, this.rules.relatedMustPass ? undefined : review);
    return { plan, related };
  }

  private async runWhole({ changes, tests }: Plan, related: Run): Promise<{ run: Run; mayHaveBroken: boolean }> {
    // What an earlier run of the whole suite met, only its own ledger misses.
    if (this.ledgers.whole.isEmpty && isWholeSuite(related, tests))
      return { run: await warnOfStrays(related), mayHaveBroken: false };
    let mayHaveBroken = false;
    const languages = [...this.sources].map(languageOf);
    const run = await this.evaluate('whole', discover, async (ran, project) => {
      const baseline = await this.takeBaseline();
      const edited = changes.filter(({ path }) => belongsToTests(path)).map(({ path }) => findUnit(project, path));
      // A file that a script names, or Rust source, may hold tests too.
      const others = changes.filter(({ path }) => languageOf(path) !== 'go').map(({ path }) => findUnit(project, path));
      const reports = baseline.markNewSkips(ran, [...edited, ...others]);
      mayHaveBroken = baseline.hasGap(reports) || baseline.listLost(reports).some(({ file }) => !edited.includes(file));
      if (baseline.abstention) return [{ runner: '', results: [], obstacles: [baseline.abstention] }];
      return baseline.markOldFailures(reports).map((report) => {
        // Tests that could not run before either are given up on only in a language that the draft leaves alone.
        const isAside = !languages.includes(report.language) && !languages.includes(undefined);
        const waived = report.obstacles.filter((obstacle) => isAside && baseline.hasObstacle(obstacle));
        const obstacles = report.obstacles.filter((each) => !waived.includes(each));
        return { ...report, cautions: [...(report.cautions ?? []), ...waived], obstacles };
      });
    });
    const failed = new Set(run.failures.map(({ file }) => file));
    for (const file of run.files) if (failed.has(findUnit(run.project, file))) this.testFiles.add(file);
    return { run, mayHaveBroken: run.isInconclusive ?? mayHaveBroken };
  }

  private async evaluate(
    scope: 'related' | 'whole',
    choose: Assignment['choose'],
    review: Assignment['review'],
  ): Promise<Run> {
    const evaluation = await evaluate({ ...this.site, isSelection: scope === 'related', choose, review });
    const declared = await readDeclaredTests(evaluation.project, evaluation.files);
    return holdToLedger(this.ledgers[scope], evaluation, declared);
  }

  private takeBaseline(files?: string[]): Promise<Baseline> {
    return Baseline.take({ ...this.site, target: this.site.target.context }, files);
  }
}

/** Given no files, pytest may find more than the gate does, such as doctests. */
function isWholeSuite({ verdict, files, reports }: Run, tests: string[]): boolean {
  const isClean = verdict.status === 'pass' && verdict.tests.passed === verdict.tests.total;
  return isClean && files.length === tests.length && reports.every(({ runner }) => runner !== 'pytest');
}

async function warnOfStrays(run: Run): Promise<Run> {
  const strays = (await noteUnrun(run.project, run.files, run.results)).map(warn);
  return { ...run, verdict: { ...run.verdict, findings: [...strays, ...run.verdict.findings] } };
}

function hasPass({ project, results }: Pick<Run, 'project' | 'results'>, tests: string[]): boolean {
  const units = new Set(tests.map((test) => findUnit(project, test)));
  return results.some(({ file, outcome }) => outcome === 'passed' && units.has(file));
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
