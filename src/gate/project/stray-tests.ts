import { isTestData, isTestFile, languageOf } from './conventions.js';
import type { Project } from './project.js';

const LIKELY_PLACE = /(^|[/._-])(tests?|specs?)[/._-]/i;
const DECLARES_TEST = /^(describe|it|test|suite)\(\s*['"`]/m;

/** Warns of Node files that read like tests and gave no result. A runner's settings can name them in ways without end. */
export async function noteStrayTests(
  project: Project,
  files: string[],
  results: { file: string }[],
): Promise<string[]> {
  const seen = new Set([...files.filter(isTestFile), ...results.map(({ file }) => file)]);
  const strays = [];
  for (const path of project.files) {
    if (seen.has(path) || !LIKELY_PLACE.test(path) || isTestData(path)) continue;
    if (await declaresNodeTest(project, path)) strays.push(path);
  }
  if (strays.length === 0) return [];
  const cure = 'Name them *.test.js, or in a script of package.json';
  return [`These files seem to hold tests, and were not run. ${cure}: ${strays.slice(0, 10).join(', ')}`];
}

export async function declaresNodeTest(project: Project, path: string): Promise<boolean> {
  return languageOf(path) === 'node' && DECLARES_TEST.test(await project.read(path));
}
