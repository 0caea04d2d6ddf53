import { basename } from 'node:path/posix';
import picomatch from 'picomatch';
import type { FileChange } from '../../index.js';
import { belongsToTests, folderOf, languageOf } from '../project/conventions.js';
import type { Project } from '../project/project.js';

const SETTINGS =
  /^(setup\.py|noxfile\.py|Cargo\.toml|\.\w+rc\.[cm]?[jt]s|[\w.-]+\.(config|conf|setup|workspace)\.[cm]?[jt]s|gulpfile\.js|Gruntfile\.js)$/;
const MANIFESTS = ['package.json', 'pyproject.toml', 'setup.py', 'Cargo.toml'];

/** The changes that need tests: not tests themselves, docs or configuration. */
export function findSources(changes: FileChange[], project: Project, patterns?: string[]): FileChange[] {
  const isSource = patterns ? matchAny(patterns) : (path: string): boolean => isCode(path, project);
  return changes.filter(({ path, type, kind, size }) => {
    const isNewAndEmpty = kind === 'added' && size === 0;
    return type !== 'directory' && !isNewAndEmpty && !belongsToTests(path) && isSource(path);
  });
}

/** A tool's settings lie beside the manifest. Deeper down, `app.config.ts` is code like any other. */
function isCode(path: string, project: Project): boolean {
  const folder = folderOf(path);
  const isTop = folder === '' || MANIFESTS.some((name) => project.has(folder, name));
  return languageOf(path) !== undefined && !(isTop && SETTINGS.test(basename(path))) && !/^docs?\//.test(path);
}

function matchAny(patterns: string[]): (path: string) => boolean {
  const compile = (globs: string[]): RegExp[] =>
    globs.map((glob) => picomatch.makeRe(glob.replace(/^!?(\.\/)?/, '') || '**', { dot: true, flags: 's' }));
  const wanted = compile(patterns.filter((glob) => !glob.startsWith('!')));
  const unwanted = compile(patterns.filter((glob) => glob.startsWith('!')));
  return (path) =>
    (wanted.length > 0 ? wanted.some((each) => each.test(path)) : languageOf(path) !== undefined) &&
    !unwanted.some((each) => each.test(path));
}
