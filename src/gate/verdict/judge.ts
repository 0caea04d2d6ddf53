import { groupBy, hasTestName, languageOf } from '../project/conventions.js';
import type { Layer } from '../project/layers.js';
import type { Project } from '../project/project.js';
import { NAMESPACE_LIMIT } from '../runners/namespace-limit.js';
import type { Report, TestResult } from '../runners/runner.js';
import { findCause } from './causes.js';
import type { Finding, Verdict } from './verdict.js';

export const RAN_NO_TEST = 'The runner ran no test';

export interface Judgement {
  verdict: Verdict;
  /** The failures that are the project's own. */
  failures: TestResult[];
}

/** The one place that turns what the runners reported into a status. It reads no source text. */
export function judge(
  reports: Report[],
  { project, layers, files, cautions }: { project: Project; layers: Layer[]; files: string[]; cautions: string[] },
): Judgement {
  const results = reports.flatMap((report) => report.results);
  const tests = count(results);
  const failed = results.filter(({ outcome, isOld }) => outcome === 'failed' && !isOld);
  const causes = failed.some(({ follows }) => !follows) ? failed.filter(({ follows }) => !follows) : failed;
  const failures: TestResult[] = [];
  const errors: Finding[] = [];
  const warnings = [...new Set(reports.flatMap(({ obstacles }) => obstacles))].map(warn);
  for (const failure of causes) {
    const cause = findCause(failure, project);
    const [title, evidence] = [titleOf(failure), failure.output || failure.message];
    if (cause.kind === 'network') {
      const description = `${title} needs a live network, or a server that it cannot reach from the sandbox. Mock the call.`;
      warnings.push({ ...warn(description), evidence });
    } else if (cause.kind === 'namespace') {
      const description = `${NAMESPACE_LIMIT}, which ${title} needs. Use a module in its place, or Jest or Vitest.`;
      warnings.push({ ...warn(description), evidence });
    } else if (cause.kind === 'module' && layers.length > 0) {
      const paths = layers.map(({ path }) => path).join(', ');
      warnings.push({
        ...warn(`The module "${cause.module}" is in none of the layers (${paths}); ${title} needs it.`),
        evidence,
      });
    } else {
      const reason =
        cause.kind === 'module'
          ? `the module "${cause.module}" is missing, and no layer was given, so the project is not ready to run`
          : headlineOf(failure);
      errors.push({ severity: 'error', description: `${title} failed: ${reason}`, evidence });
      failures.push(failure);
    }
  }

  const runners = [...groupBy(reports, ({ runner }) => runner)];
  const notes = runners.flatMap(([runner, own]): Finding[] => {
    const { passed, total, skipped } = count(own.flatMap((report) => report.results));
    if (total > skipped) return [{ severity: 'info', description: `${runner}: ${passed}/${total} tests passed` }];
    if (own.some((report) => report.obstacles.length > 0 || report.cautions?.length)) return [];
    return [warn(`${runner} ran no test${skipped > 0 ? `: all ${skipped} were skipped` : ''}.`)];
  });
  const status = errors.length > 0 ? 'fail' : warnings.length > 0 || tests.passed === 0 ? 'unable_to_evaluate' : 'pass';
  const others = (['failed', 'skipped'] as const)
    .filter((name) => tests[name] > 0)
    .map((name) => `, ${tests[name]} ${name}`);
  const summary =
    status === 'unable_to_evaluate'
      ? (warnings[0]?.description ?? RAN_NO_TEST)
      : `${tests.passed}/${tests.total} tests passed${others.join('')}`;
  const idle = status === 'pass' ? noteIdleFiles(files, results) : [];
  const remarks = [...noteOldFailures(results), ...cautions, ...reports.flatMap((report) => report.cautions ?? [])];
  const findings = [...errors, ...warnings, ...[...new Set(remarks)].map(warn), ...idle, ...notes];
  return { verdict: { status, evaluator_pass: status === 'pass', findings, summary, tests }, failures };
}

/** For a verdict that no run, or no trustworthy run, stands behind. */
export function abstain(summary: string, warnings = [summary]): Verdict {
  const findings = warnings.map(warn);
  return { status: 'unable_to_evaluate', evaluator_pass: false, findings, summary, tests: count([]) };
}

export function titleOf({ name, file }: Pick<TestResult, 'name' | 'file'>): string {
  return file === '' || file === name ? name : `${name} (${file})`;
}

/** The line that says most about a failure. */
export function headlineOf({ message = '', output = '', whole, type }: TestResult): string {
  const thrown = whole && !type ? /^\w*Error\b.*/m.exec(output)?.[0] : undefined;
  const lines = message
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith('# '));
  const said = lines.slice(0, lines[0]?.endsWith(':') ? 2 : 1).join(' ');
  return [said || 'it gave no reason', thrown].filter(Boolean).join(' ');
}

/** Without those that only follow from another. */
export function listOldFailures(results: TestResult[]): TestResult[] {
  return results.filter(({ isOld, follows }) => isOld && !follows);
}

/** A sentence that names them, if there are any. */
export function noteOldFailures(results: TestResult[]): string[] {
  const titles = listOldFailures(results).map(titleOf);
  if (titles.length === 0) return [];
  return [`${titles.length} of the tests failed before the edit too: ${titles.slice(0, 10).join(', ')}`];
}

/** The project's settings may leave a file out, so this does not change the status. */
function noteIdleFiles(files: string[], results: TestResult[]): Finding[] {
  const used = new Set(results.map(({ file }) => file));
  const idle = files.filter((file) => hasTestName(file) && languageOf(file) !== 'go' && !used.has(file));
  return idle.length > 0 ? [warn(`No test ran in ${idle.length} of the files: ${idle.slice(0, 10).join(', ')}`)] : [];
}

export function warn(description: string): Finding {
  return { severity: 'warning', description };
}

function count(results: TestResult[]): Verdict['tests'] {
  const countOf = (outcome: string): number => results.filter((result) => result.outcome === outcome).length;
  return { total: results.length, passed: countOf('passed'), failed: countOf('failed'), skipped: countOf('skipped') };
}
