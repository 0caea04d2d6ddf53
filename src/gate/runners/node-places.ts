import { normalize } from 'node:path/posix';
import picomatch from 'picomatch';
import { parse } from 'yaml';
import { z } from 'zod';
import { languageOf, seenFrom, within } from '../project/conventions.js';
import type { Project } from '../project/project.js';
import { type Choice, findDeclared } from './node-choice.js';
import { readTestScript } from './test-script.js';

const NODE_PLACES = ['**/test/**', '**/{test,test-*,*-test,*_test}.*'];
const MOCHA_SETTINGS = ['cjs', 'js', 'yaml', 'yml', 'jsonc', 'json'].map((ending) => `.mocharc.${ending}`);
const list = z.union([z.string().transform((text) => [text]), z.array(z.string())]).catch([]);
const mochaSchema = z.object({
  recursive: z.boolean().catch(false),
  spec: list,
  extension: list,
  ignore: list,
  exclude: list,
});
const matchers = new WeakMap<Choice, Promise<(path: string) => boolean>>();

/** Whether the package's own mocha or `node --test` would take this file, whatever it is called. */
export async function isTakenByScript(project: Project, path: string): Promise<boolean> {
  const choice = languageOf(path) === 'node' ? await findDeclared(project, path) : undefined;
  if (choice?.runner !== 'mocha' && choice?.runner !== 'node --test') return false;
  const matcher =
    matchers.get(choice) ??
    (choice.runner === 'mocha' ? matchMocha(project, choice) : Promise.resolve(matchNode(choice)));
  matchers.set(choice, matcher);
  return (await matcher)(seenFrom(choice.folder, path));
}

function matchNode({ script }: Choice): (path: string) => boolean {
  const { places } = readTestScript(script, 'node --test');
  const endings = /\b(tsx|ts-node|(strip|transform)-types)\b/.test(script) ? '{js,cjs,mjs,ts,cts,mts}' : '{js,cjs,mjs}';
  // In a folder that it is given, Node goes by the same names as anywhere else.
  const isSearched = matchAny(places.length > 0 ? places.map((place) => `${place}/**/*`) : ['**']);
  const isFound = matchAny(NODE_PLACES);
  const [isNamed, hasEnding] = [matchAny(places), matchAny([`**/*.${endings}`])];
  return (path) => isNamed(path) || (isSearched(path) && isFound(path) && hasEnding(path));
}

async function matchMocha(project: Project, { folder, script }: Choice): Promise<(path: string) => boolean> {
  const { kept, finding, places } = readTestScript(script, 'mocha');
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
  const isTaken = matchAny(['test/*', ...named, ...found]);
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

function matchAny(globs: string[]): (path: string) => boolean {
  const usable = globs.filter((glob) => glob !== '' && glob.length <= 4096 && !glob.startsWith('!'));
  const patterns = usable.map((glob) => picomatch.makeRe(normalize(glob)));
  return (path) => patterns.some((pattern) => pattern.test(path));
}
