import { isAbsolute, join } from 'node:path/posix';
import { z } from 'zod';
import { foldersAbove, isUnder, within } from '../project/conventions.js';
import type { Project } from '../project/project.js';
import { listCommands, type ScriptCommand } from './script-commands.js';
import { findProgram, type NodeRunner } from './test-script.js';

const NODE_RUNNERS = ['vitest', 'jest', 'mocha'] as const;
const SETTINGS = { vitest: /^vitest\.(config|workspace)\./, jest: /^jest\.config\./, mocha: /^\.mocharc\./ };
const PREAMBLE = /^(\w+=|-|(npx|yarn|pnpm|exec|c8|nyc|cross-env|env|node)$)/;
/** Elsewhere, `node FILE` starts a server or a build, and a runner's name may be just a folder's. */
const TEST_SCRIPT = /(^|[:_-])(tests?|unit|specs?|integration|e2e)($|[:_-])/;

export interface Choice {
  runner: NodeRunner;
  /** Where it runs. */
  folder: string;
  /** The package.json that has the command. */
  manifest?: string;
  /** The words of the package's own command for it. */
  command: string[];
  /** The command is `node FILE`, with no `--test`. */
  isPlain?: boolean;
}

interface Declarations {
  /** Each command under the `test` script. It has a choice if it starts a runner. */
  own: { words: string[]; choice?: Choice }[];
  others: Choice[];
  /** The runner that the package has settings for, or depends on. */
  declared?: Choice;
}

/** How a folder's package would run a file. */
export interface Package {
  /** For a test file that no command names. */
  main?: Choice;
  /** Each command that starts a runner, those of the `test` script first. */
  choices: Choice[];
}

const names = z.record(z.string(), z.unknown()).catch({});
const manifestSchema = z.looseObject({ scripts: names, dependencies: names, devDependencies: names });
const packages = new WeakMap<Project, Map<string, Promise<Declarations>>>();

export async function readPackage(project: Project, folder: string, file: string): Promise<Package> {
  const { own, others, declared } = await readDeclarations(project, folder);
  // After a `cd`, a command takes only the files in its folder.
  const isNear = (choice: Choice): boolean => isUnder(file, choice.folder);
  const tests = own.flatMap(({ choice }) => choice ?? []).filter(isNear);
  const main =
    tests.find(({ runner }) => runner !== 'node --test') ?? tests.find(({ isPlain }) => !isPlain) ?? declared;
  return { main, choices: [...tests, ...others.filter(isNear)] };
}

export function readDeclarations(project: Project, folder: string): Promise<Declarations> {
  const known = packages.get(project) ?? new Map<string, Promise<Declarations>>();
  const found = known.get(folder) ?? parseDeclarations(project, folder);
  packages.set(project, known.set(folder, found));
  return found;
}

/** A package.json with no name often only sets the module type of a folder of tests. */
export async function findPackage(project: Project, file: string): Promise<string> {
  for (const folder of foldersAbove(file)) if ('name' in (await readManifest(project, folder))) return folder;
  return '';
}

async function parseDeclarations(project: Project, folder: string): Promise<Declarations> {
  const manifest = await readManifest(project, folder);
  const choose = (name: string, { words: command, cwd }: ScriptCommand): Choice | undefined => {
    const path = join(folder, cwd).replace(/(^\.)?\/?$/, '');
    if (isAbsolute(cwd) || isUnder(path, '..') || (path !== '' && project.find(path)?.type !== 'directory'))
      return undefined;
    const starts = (runner: NodeRunner): boolean => {
      const at = findProgram(command, runner);
      return at >= 0 && (TEST_SCRIPT.test(name) || command.slice(0, at).every((word) => PREAMBLE.test(word)));
    };
    const place = { folder: path, manifest: within(folder, 'package.json'), command };
    const runner = NODE_RUNNERS.find(starts);
    if (runner) return { runner, ...place };
    const isPlain = !command.includes('--test');
    if (!starts('node --test') || (isPlain && !TEST_SCRIPT.test(name))) return undefined;
    return { runner: 'node --test', ...place, isPlain };
  };
  const own = listCommands(manifest.scripts, 'test').map((each) => ({
    words: each.words,
    choice: choose('test', each),
  }));
  const others = Object.keys(manifest.scripts)
    .filter((name) => name !== 'test')
    .flatMap((name) => listCommands(manifest.scripts, name).flatMap((each) => choose(name, each) ?? []));
  const files = project.tree.list(folder);
  const runner =
    NODE_RUNNERS.find((name) => name in manifest || files.some((file) => SETTINGS[name].test(file))) ??
    NODE_RUNNERS.find((name) => name in manifest.devDependencies || name in manifest.dependencies);
  return { own, others, declared: runner && { runner, folder, command: [] } };
}

/** A broken one declares nothing. Node reports it when the tests load. */
async function readManifest(project: Project, folder: string): Promise<z.output<typeof manifestSchema>> {
  try {
    return manifestSchema.parse(JSON.parse(await project.read(within(folder, 'package.json'))));
  } catch {
    return { scripts: {}, dependencies: {}, devDependencies: {} };
  }
}
