import { isTestData, languageOf } from './conventions.js';
import type { Project } from './project.js';

const LIKELY_PLACE = /(^|[/._-])(tests?|specs?)[/._-]/i;
const DECLARES_TEST = /^(describe|it|test|suite)\(\s*['"`]/m;

/** Node files that read like tests and were not among `seen`. A runner's settings can name them in ways without end. */
export async function findStrayTests(project: Project, seen: Set<string>): Promise<string[]> {
  const strays = [];
  for (const path of project.files) {
    if (seen.has(path) || !LIKELY_PLACE.test(path) || isTestData(path)) continue;
    if (await declaresNodeTest(project, path)) strays.push(path);
  }
  return strays;
}

export async function declaresNodeTest(project: Project, path: string): Promise<boolean> {
  return languageOf(path) === 'node' && DECLARES_TEST.test(await project.read(path));
}
