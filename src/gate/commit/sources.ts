import { basename } from 'node:path/posix';
import type { FileChange } from '../../index.js';
import { belongsToTests, folderOf, languageOf } from '../project/conventions.js';
import type { Project } from '../project/project.js';
import { declaresNodeTest } from '../project/stray-tests.js';
import { compilePatterns } from './patterns.js';
import { hasOwnTest, isNewAndEmpty } from './related-tests.js';

const SETTINGS =
  /^(setup\.py|noxfile\.py|Cargo\.toml|\.\w+rc\.[cm]?[jt]s|[\w.-]+\.(config|conf|setup|workspace)\.[cm]?[jt]s|gulpfile\.js|Gruntfile\.js)$/;
const MANIFESTS = ['package.json', 'pyproject.toml', 'setup.py', 'Cargo.toml'];

/** The changes that tests answer for: not tests themselves, docs or configuration. `unnamed` is code that `patterns` miss. */
export async function findSources(
  changes: FileChange[],
  project: Project,
  tests: string[],
  patterns?: string[],
): Promise<{ sources: FileChange[]; unnamed: string[] }> {
  const matchPatterns = patterns && compilePatterns(patterns);
  const sources = [];
  const unnamed = [];
  for (const change of changes) {
    const { path, type } = change;
    if (type === 'directory' || (isNewAndEmpty(change) && !languageOf(path))) continue;
    const looksLikeTest = belongsToTests(path) || (tests.includes(path) && (await declaresNodeTest(project, path)));
    if (looksLikeTest && !(await hasOwnTest(project, tests, path))) continue;
    const match = matchPatterns?.(path);
    if (match ? match === 'taken' : isCode(path, project)) sources.push(change);
    else if (match === 'unnamed' && isCode(path, project)) unnamed.push(path);
  }
  return { sources, unnamed };
}

/** A tool's settings lie beside the manifest. Deeper down, `app.config.ts` is code like any other. */
function isCode(path: string, project: Project): boolean {
  const folder = folderOf(path);
  const isTop = folder === '' || MANIFESTS.some((name) => project.has(folder, name));
  return languageOf(path) !== undefined && !(isTop && SETTINGS.test(basename(path))) && !/^docs?\//.test(path);
}
