import { join, normalize } from 'node:path/posix';
import picomatch from 'picomatch';
import { parse } from 'yaml';
import { z } from 'zod';
import { foldersAbove, isTestData, isTestFile, isUnder, languageOf, seenFrom, within } from '../project/conventions.js';
import type { Project } from '../project/project.js';
import { declaresNodeTest } from '../project/stray-tests.js';
import { type Choice, readPackage } from './node-package.js';
import { readTestScript } from './test-script.js';

const NODE_PLACES = ['**/test/**', '**/{test,test-*,*-test,*_test}.*'];
const MOCHA_SETTINGS = ['cjs', 'js', 'yaml', 'yml', 'jsonc', 'json'].map((ending) => `.mocharc.${ending}`);
const LOADS_TEST_LIBRARY = /\b(from|require\(|import\()\s*['"](node:test|(node:)?assert|chai|tape|tap|uvu)['"/]/;
const list = z.union([z.string().transform((text) => [text]), z.array(z.string())]).catch([]);
const mochaSchema = z.object({
  recursive: z.boolean().catch(false),
  spec: list,
  extension: list,
  ignore: list,
  exclude: list,
});
const matchers = new WeakMap<Choice, (path: string) => boolean>();

/** The command that would run this file, whatever it is called, among the scripts of the packages above it. */
export async function findTaker(project: Project, path: string): Promise<Choice | undefined> {
  if (languageOf(path) !== 'node') return undefined;
  for (const folder of foldersAbove(path)) {
    const { main, choices } = await readPackage(project, folder, path);
    // No other script takes a file with a test's name from the Jest or Vitest of the `test` script.
    if (main && findsOwnFiles(main) && main.command.length > 0 && isTestFile(path) && choices[0] === main) return main;
    const all = [...choices, ...(main ? [main] : [])];
    for (const choice of all) if (await isNamed(project, choice, path)) return choice;
    if (main?.runner === 'mocha' && /^test\/[^/]+$/.test(seenFrom(main.folder, path))) {
      if ((await matchMocha(project, main, ['test/*']))(seenFrom(main.folder, path))) return main;
    }
    // Their settings are code, so they are offered all that looks like a test, and leave out what is not theirs.
    const finder = all.find(findsOwnFiles);
    if (finder && !isTestFile(path) && !isTestData(path) && (await declaresNodeTest(project, path))) return finder;
    if (main) break;
  }
  return undefined;
}

/** Whether a command stands for one of the test files, even if another command takes that first. */
export async function coversAny(project: Project, choice: Choice, files: string[]): Promise<boolean> {
  const { places } = readTestScript(choice.command, choice.runner);
  // What lies outside a command's folder is not taken.
  if (places.some((place) => normalize(place).startsWith('../'))) return false;
  const searched = findsOwnFiles(choice) || places.length === 0 ? ['.'] : places;
  const folders = choice.isPlain ? [] : searched.map((place) => join(choice.folder, place).replace(/(^\.)?\/?$/, ''));
  for (const file of files.filter((each) => languageOf(each) === 'node')) {
    if (folders.some((folder) => isUnder(file, folder)) || (await isNamed(project, choice, file))) return true;
  }
  return false;
}

function findsOwnFiles({ runner }: Choice): boolean {
  return runner === 'jest' || runner === 'vitest';
}

async function isNamed(project: Project, choice: Choice, path: string): Promise<boolean> {
  if (findsOwnFiles(choice) || !isUnder(path, choice.folder)) return false;
  const matcher =
    matchers.get(choice) ?? (choice.runner === 'mocha' ? await matchMocha(project, choice) : matchNode(choice));
  matchers.set(choice, matcher);
  if (!matcher(seenFrom(choice.folder, path))) return false;
  return !choice.isPlain || LOADS_TEST_LIBRARY.test(await project.read(path));
}

function matchNode({ command, isPlain }: Choice): (path: string) => boolean {
  const { places } = readTestScript(command, 'node --test');
  if (isPlain) return matchAny(places.slice(0, 1).flatMap((place) => [place, `${place}.js`, `${place}/index.js`]));
  const hasTypes = /\b(tsx|ts-node|(strip|transform)-types)\b/.test(command.join(' '));
  const endings = hasTypes ? '{js,cjs,mjs,ts,cts,mts}' : '{js,cjs,mjs}';
  // In a folder that it is given, Node goes by the same names as anywhere else.
  const isSearched = matchAny(places.length > 0 ? places.map((place) => `${place}/**/*`) : ['**']);
  const isFound = matchAny(NODE_PLACES);
  const [isGiven, hasEnding] = [matchAny(places), matchAny([`**/*.${endings}`])];
  return (path) => isGiven(path) || (isSearched(path) && isFound(path) && hasEnding(path));
}

async function matchMocha(
  project: Project,
  { folder, command }: Choice,
  more: string[] = [],
): Promise<(path: string) => boolean> {
  const { kept, finding, places } = readTestScript(command, 'mocha');
  const valuesOf = (name: string): string[] =>
    [...kept, ...finding].flatMap(([option, value = '']) => (option === `--${name}` ? [value] : []));
  const file = valuesOf('config')[0] ?? MOCHA_SETTINGS.find((name) => project.has(folder, name));
  const settings = [
    mochaSchema.safeParse(file && parseLoosely(await project.read(within(folder, normalize(file))), file)).data,
    z.object({ mocha: mochaSchema }).safeParse(parseLoosely(await project.read(within(folder, 'package.json')), ''))
      .data?.mocha,
  ].flatMap((each) => each ?? []);
  const gather = (name: 'spec' | 'extension' | 'ignore' | 'exclude'): string[] => [
    ...valuesOf(name),
    ...settings.flatMap((each) => each[name]),
  ];
  const named = [...places, ...gather('spec')];
  const depth = valuesOf('recursive').length > 0 || settings.some(({ recursive }) => recursive) ? '**/*' : '*';
  const given = gather('extension').flatMap((text) => text.split(','));
  const endings = (given.length > 0 ? given : ['js', 'cjs', 'mjs']).map((ending) => ending.replace(/^\./, ''));
  const found = (named.length > 0 ? named : ['test']).flatMap((place) =>
    endings.map((ending) => `${place}/${depth}.${ending}`),
  );
  const isTaken = matchAny([...more, ...named, ...found]);
  const isIgnored = matchAny([...gather('ignore'), ...gather('exclude')]);
  return (path) => isTaken(path) && !isIgnored(path);
}

/** Settings that are code are never run on the host, but a plain object literal reads as YAML. */
function parseLoosely(text: string, file: string): unknown {
  const literal = /\{[^]*\}/.exec(text.replace(/^[ \t]*(\/\/.*|\/\*[^]*?\*\/)|[ \t]\/\/ .*/gm, ''))?.[0] ?? '';
  try {
    return parse(/\.ya?ml$/.test(file) ? text : literal, { logLevel: 'error' });
  } catch {
    return undefined;
  }
}

/** As a runner reads a glob, except that its first steps also stand for those very names, as in `app/[id]/*.js`. */
function matchAny(globs: string[]): (path: string) => boolean {
  const usable = globs.filter((glob) => glob !== '' && glob.length <= 4096 && !glob.startsWith('!')).map(normalize);
  const readings = usable.flatMap((glob) =>
    [...glob.matchAll(/(?<=^|\/)[^/]/g)].map(({ index }) => ({
      start: glob.slice(0, index),
      rest: picomatch.makeRe(glob.slice(index), { nonegate: true }),
    })),
  );
  return (path) =>
    usable.includes(path) ||
    readings.some(({ start, rest }) => path.startsWith(start) && rest.test(path.slice(start.length)));
}
