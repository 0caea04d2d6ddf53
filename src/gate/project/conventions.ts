import { basename, extname } from 'node:path/posix';
import { ancestorsOf, parentOf } from '../../files/paths.js';

export type Language = 'python' | 'node' | 'go' | 'rust';

const EXTENSIONS: [Language, RegExp][] = [
  ['python', /^\.py$/],
  ['node', /^\.([cm]?[jt]s|[jt]sx)$/],
  ['go', /^\.go$/],
  ['rust', /^\.rs$/],
];
/** What these hold is input for tests: often code that is broken on purpose, or a project of its own. */
const DATA_FOLDER = /(^|\/)(testdata|__fixtures__|(tests?|__tests__|spec)\/(.*\/)?(fixtures?|data|test_data))\//;
const TEST_FOLDER = /(^|\/)(tests?|__tests__|__mocks__|testdata|__fixtures__)\//;

export function languageOf(path: string): Language | undefined {
  if (basename(path) === 'Cargo.toml') return 'rust';
  return /\.d\.[cm]?ts$/.test(path) ? undefined : EXTENSIONS.find(([, pattern]) => pattern.test(extname(path)))?.[0];
}

/** Whether discovery hands this file to a runner. Cargo finds a crate's tests by itself, so there it is the manifest. */
export function isTestFile(path: string): boolean {
  const name = basename(path);
  if (name.startsWith('._')) return false;
  switch (languageOf(path)) {
    case 'python':
      if (hasTestName(path)) return !/(^|\/)(testdata|fixtures?)\//.test(path) || !DATA_FOLDER.test(path);
      return /(^|\/)tests\//.test(path) && !/^(conftest|setup|__main__)\.py$/.test(name) && !DATA_FOLDER.test(path);
    case 'node':
      if (hasTestName(path)) return !/(^|\/)(testdata|_*fixtures?_*)\//.test(path) || !DATA_FOLDER.test(path);
      return /(^|\/)__tests__\//.test(path) && !DATA_FOLDER.test(path);
    case 'go':
      return hasTestName(path) && !/(^|\/)([._]|testdata\/)/.test(path);
    case 'rust':
      return name === 'Cargo.toml' && !DATA_FOLDER.test(path);
    default:
      return false;
  }
}

/** Tests, and what only tests use. */
export function belongsToTests(path: string): boolean {
  // Of the four languages, only Node keeps its tests in spec/.
  const isSpec = path.startsWith('spec/') && (languageOf(path) ?? 'node') === 'node';
  return isSpec || hasTestName(path) || TEST_FOLDER.test(path) || basename(path) === 'conftest.py';
}

export function isTestData(path: string): boolean {
  return DATA_FOLDER.test(path);
}

export function hasTestName(path: string): boolean {
  return /^test_.*\.py$|_test\.(py|go)$|\.(test|spec)\.([cm]?[jt]s|[jt]sx)$/s.test(basename(path));
}

/** The folder of a path in the tree, "" for the root. */
export const folderOf = parentOf;

/** The folders above a path, nearest first, and the root last. */
export function foldersAbove(path: string): string[] {
  return [...ancestorsOf(path), ''];
}

export function within(folder: string, path: string): string {
  return folder && path ? `${folder}/${path}` : folder || path;
}

export function isUnder(path: string, folder: string): boolean {
  return folder === '' || path === folder || path.startsWith(`${folder}/`);
}

/** A path as seen from a folder above it. */
export function seenFrom(folder: string, path: string): string {
  return folder === '' ? path : path.slice(folder.length + 1);
}

export function groupBy<T>(items: Iterable<T>, keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
