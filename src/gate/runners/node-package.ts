import { z } from 'zod';
import { foldersAbove, within } from '../project/conventions.js';
import type { Project } from '../project/project.js';
import { listCommands } from './script-commands.js';
import { findProgram, type NodeRunner } from './test-script.js';

const NODE_RUNNERS = ['vitest', 'jest', 'mocha'] as const;
const SETTINGS = { vitest: /^vitest\.(config|workspace)\./, jest: /^jest\.config\./, mocha: /^\.mocharc\./ };
const PREAMBLE = /^(\w+=|-|(npx|yarn|pnpm|exec|c8|nyc|cross-env|env|node)$)/;
/** Elsewhere, `node FILE` starts a server or a build, and a runner's name may be just a folder's. */
const TEST_SCRIPT = /(^|[:_-])(tests?|unit|specs?|integration|e2e)($|[:_-])/;

export interface Choice {
  runner: NodeRunner;
  folder: string;
  /** The words of the package's own command for it. */
  command: string[];
  /** The command is `node FILE`, with no `--test`. */
  isPlain?: boolean;
}

/** How a folder's package runs its tests. */
export interface Package {
  /** For a test file that no command names. */
  main?: Choice;
  /** Each command that starts a runner, those of the `test` script first. */
  choices: Choice[];
}

const names = z.record(z.string(), z.unknown()).catch({});
const manifestSchema = z.looseObject({ scripts: names, dependencies: names, devDependencies: names });
const packages = new WeakMap<Project, Map<string, Promise<Package>>>();

export function readPackage(project: Project, folder: string): Promise<Package> {
  const known = packages.get(project) ?? new Map<string, Promise<Package>>();
  const found = known.get(folder) ?? readDeclarations(project, folder);
  packages.set(project, known.set(folder, found));
  return found;
}

/** A package.json with no name often only sets the module type of a folder of tests. */
export async function findPackage(project: Project, file: string): Promise<string> {
  for (const folder of foldersAbove(file)) if ('name' in (await readManifest(project, folder))) return folder;
  return '';
}

async function readDeclarations(project: Project, folder: string): Promise<Package> {
  const manifest = await readManifest(project, folder);
  const listChoices = (name: string): Choice[] =>
    listCommands(manifest.scripts, name).flatMap((command): Choice[] => {
      const starts = (runner: NodeRunner): boolean => {
        const at = findProgram(command, runner);
        return at >= 0 && (TEST_SCRIPT.test(name) || command.slice(0, at).every((word) => PREAMBLE.test(word)));
      };
      const runner = NODE_RUNNERS.find(starts);
      if (runner) return [{ runner, folder, command }];
      const isPlain = !command.includes('--test');
      if (!starts('node --test') || (isPlain && !TEST_SCRIPT.test(name))) return [];
      return [{ runner: 'node --test', folder, command, isPlain }];
    });
  const own = listChoices('test');
  const others = Object.keys(manifest.scripts).flatMap((name) => (name === 'test' ? [] : listChoices(name)));
  const files = project.tree.list(folder);
  const runner =
    NODE_RUNNERS.find((name) => name in manifest || files.some((file) => SETTINGS[name].test(file))) ??
    NODE_RUNNERS.find((name) => name in manifest.devDependencies || name in manifest.dependencies);
  const main =
    own.find((choice) => choice.runner !== 'node --test') ??
    own.find(({ isPlain }) => !isPlain) ??
    (runner && { runner, folder, command: [] });
  return { main, choices: [...own, ...others] };
}

/** A broken one declares nothing. Node reports it when the tests load. */
async function readManifest(project: Project, folder: string): Promise<z.output<typeof manifestSchema>> {
  try {
    return manifestSchema.parse(JSON.parse(await project.read(within(folder, 'package.json'))));
  } catch {
    return { scripts: {}, dependencies: {}, devDependencies: {} };
  }
}
