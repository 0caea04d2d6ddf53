import type { FileChange } from '../../index.js';
import { languageOf } from '../project/conventions.js';
import { discover } from '../project/discover.js';
import type { Project } from '../project/project.js';
import { findRelatedTests, isNewAndEmpty, suggestTestFile } from './related-tests.js';
import { findSources } from './sources.js';

export interface MissingTest {
  source: string;
  test: string;
}

/** What a draft's changes ask of the tests. */
export interface Plan {
  changes: FileChange[];
  /** All of the project's test files. */
  tests: string[];
  sources: string[];
  /** The test files that relate to a source, and those that the draft changes. */
  related: string[];
  /** The sources that need a passing test. */
  duties: (MissingTest & { related: string[] })[];
  /** The changed code that the host's patterns neither take nor leave out. */
  unnamed: string[];
}

export async function makePlan(project: Project, changes: FileChange[], patterns?: string[]): Promise<Plan> {
  const tests = await discover(project);
  const { sources, unnamed } = await findSources(changes, project, tests, patterns);
  const changed = new Set(changes.map(({ path }) => path));
  const related = tests.filter((test) => changed.has(test));
  const plan: Plan = { changes, tests, sources: [], related, duties: [], unnamed };
  for (const source of sources) {
    const own = await findRelatedTests(project, tests, source);
    if (isNewAndEmpty(source) && own.length === 0) continue;
    plan.sources.push(source.path);
    related.push(...own);
    // Nobody writes a test for a file that is gone, or empty.
    if (source.kind === 'deleted' || isNewAndEmpty(source)) continue;
    const isFile = own.length === 1 && languageOf(source.path) !== 'rust';
    const test = (isFile && own[0]) || suggestTestFile(project, source.path);
    plan.duties.push({ source: source.path, test, related: own });
  }
  return plan;
}
