import { basename, extname, join } from 'node:path/posix';
import type { FileChange } from '../../index.js';
import { folderOf, hasTestName, languageOf, seenFrom, within } from '../project/conventions.js';
import { findManifest } from '../project/discover.js';
import type { Project } from '../project/project.js';

/** Folders that say what kind of file lies in them, and not which part of the project. */
const KINDS = /^(src|lib|tests?|__tests__|spec|unit|integration|functional)$/;

/** The test files that answer for a changed file. */
export async function findRelatedTests(project: Project, tests: string[], change: FileChange): Promise<string[]> {
  const { path, kind } = change;
  const language = languageOf(path);
  // What the host's patterns add, such as a template or a query, has no convention.
  if (!language) return tests;
  const candidates = tests.filter((test) => languageOf(test) === language && (test !== path || language === 'rust'));
  // Anything may have used a file that is gone, or a dependency.
  if (kind === 'deleted' || !project.isOwn(path)) return candidates;
  if (language === 'go') return candidates.filter((test) => folderOf(test) === folderOf(path));
  if (language === 'rust') return candidates.filter((test) => test === findManifest(project, path, 'Cargo.toml'));

  const namesakes = project.files.filter(
    (other) => other !== path && !tests.includes(other) && isNamesake(other, path),
  );
  // Or the module that an empty file now hides.
  if (isNewAndEmpty(change) && namesakes.some((other) => bare(other) === bare(path))) return candidates;
  const named = candidates.filter(
    (test) =>
      isNamedAfter(test, path) &&
      fitOf(test, path) >= 0 &&
      !namesakes.some((other) => fitOf(test, other) > fitOf(test, path)),
  );
  const related = [];
  for (const test of candidates)
    if (named.includes(test) || imports(test, await project.read(test), path)) related.push(test);
  return related;
}

/** Whether a test is named after this file and imports it, which makes it source whatever it is called. */
export async function hasOwnTest(project: Project, tests: string[], path: string): Promise<boolean> {
  const named = tests.filter(
    (test) => test !== path && languageOf(test) === languageOf(path) && hasTestName(test) && isNamedAfter(test, path),
  );
  for (const test of named) if (imports(test, await project.read(test), path)) return true;
  return false;
}

export function isNewAndEmpty({ kind, size }: FileChange): boolean {
  return kind === 'added' && size === 0;
}

/** Where the missing test belongs. */
export function suggestTestFile(project: Project, path: string): string {
  const stem = basename(path, extname(path));
  const language = languageOf(path);
  if (language === 'go') return within(folderOf(path), `${stem}_test.go`);
  const root = folderOf(findManifest(project, path, 'package.json', 'pyproject.toml', 'setup.py', 'Cargo.toml') ?? '');
  if (language === 'rust') return within(root, `tests/${stem}.rs`);
  const inner = seenFrom(root, path);
  if (language === 'node')
    return join(root, 'test/unit', folderOf(inner.replace(/^(src|lib)\//, '')), `${stem}.test${extname(path)}`);
  const { folders, name } = split(inner);
  return join(root, 'tests', ...folders, `test_${name.replace(/\W/g, '_')}.py`);
}

/** A folder's `index` or `__init__` goes by the folder's name. */
function split(path: string): { folders: string[]; name: string } {
  const folders = folderOf(path)
    .split('/')
    .filter((name) => name && !KINDS.test(name));
  const name = basename(path, extname(path));
  const isFolder = /^(index|__init__)$/.test(name) && folders.length > 0;
  return isFolder ? { folders: folders.slice(0, -1), name: folders.at(-1) ?? '' } : { folders, name };
}

function isNamesake(left: string, right: string): boolean {
  return languageOf(left) === languageOf(right) && split(left).name === split(right).name;
}

function isNamedAfter(test: string, source: string): boolean {
  const plain = (name: string): string => name.replaceAll('-', '_').replace(/^_+/, '');
  const subject = plain(basename(test, extname(test)).replace(/^test_|_test$|\.(test|spec)$/, ''));
  return [split(source).name, basename(source, extname(source))]
    .map(plain)
    .some((name) => `${subject}.`.startsWith(`${name}.`));
}

/** How well a test's folders mirror a source's: -1 if the test names one that the source is not in, 1 at best. */
function fitOf(test: string, source: string): number {
  const [own, theirs] = [test, source].map((path) => split(within(folderOf(path), 'file')).folders) as [
    string[],
    string[],
  ];
  let at = 0;
  for (const name of theirs) if (name === own[at]) at++;
  return at === own.length ? (own.length + 1) / (theirs.length + 1) : -1;
}

/** A path as an import spells it. */
function bare(path: string): string {
  return path.replace(/\.([cm]?[jt]s|[jt]sx|py)$/, '').replace(/(^|\/)(index|__init__)$|^\.$|\/$/, '');
}

/** Only chooses what to run. No verdict rests on a file's text. */
function imports(test: string, text: string, source: string): boolean {
  if (languageOf(source) === 'node') {
    const names = [...text.matchAll(/\b(?:from|import|require)\s*\(?\s*['"](\.[^'"\n]*)['"]/g)];
    return names.some(([, name = '']) => bare(join(folderOf(test), name).replace(/\/$/, '')) === bare(source));
  }
  const statements = text.matchAll(/^[ \t]*(?:from[ \t]+\.*([\w.]*)[ \t]+)?import[ \t]+(\([^)]*\)|.*)/gm);
  const modules = [...statements].flatMap(([, from, names = '']) => [
    from ?? '',
    ...names.split(',').map((name) => [from, /[\w.]+/.exec(name)?.[0]].filter(Boolean).join('.')),
  ]);
  const dotted = `.${bare(source).replaceAll('/', '.')}`;
  const isPackage = source.endsWith('__init__.py');
  return modules.some(
    (name) => name && (dotted.endsWith(`.${name}`) || (isPackage && dotted.endsWith(`.${name.split('.')[0] ?? ''}`))),
  );
}
