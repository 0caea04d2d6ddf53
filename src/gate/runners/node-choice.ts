import { z } from 'zod';
import { foldersAbove, within } from '../project/conventions.js';
import type { Project } from '../project/project.js';
import type { NodeRunner } from './test-script.js';

const NODE_RUNNERS = ['vitest', 'jest', 'mocha'] as const;

export interface Choice {
  runner: NodeRunner;
  folder: string;
  /** The package's own test command. */
  script: string;
}

const SETTINGS = { vitest: /^vitest\.(config|workspace)\./, jest: /^jest\.config\./, mocha: /^\.mocharc\./ };
const IMPORTS: [NodeRunner, RegExp][] = [
  ['node --test', /\b(from|require\(|import\()\s*['"](node:test|tape|tap|uvu)['"]/],
  ['vitest', /\bfrom\s*['"]vitest['"]/],
  ['jest', /\b(from|require\()\s*['"]@jest\/globals['"]/],
];
const CALLS_GLOBALS = /(^|[^.\w])(describe|it|test|suite)[.(]/;
const names = z.record(z.string(), z.unknown()).catch({});
const manifestSchema = z.looseObject({
  scripts: z.object({ test: z.string() }).catch({ test: '' }),
  dependencies: names,
  devDependencies: names,
});
const declared = new WeakMap<Project, Map<string, Promise<Choice | undefined>>>();

/** A file that imports a runner can run under no other. Else the nearest package that declares one decides. */
export async function chooseRunner(
  project: Project,
  file: string,
  isShipped: (name: string) => boolean,
): Promise<Choice> {
  const choice = await findDeclared(project, file);
  const folder = choice?.folder ?? (await findPackage(project, file));
  const text = await project.read(file);
  const imported = IMPORTS.find(([, pattern]) => pattern.test(text))?.[0];
  if (choice && (!imported || imported === choice.runner)) return choice;
  // Without settings, only these two give a file the globals that it calls.
  const shipped = CALLS_GLOBALS.test(text) ? (['jest', 'mocha'] as const).find(isShipped) : undefined;
  return { runner: imported ?? shipped ?? 'node --test', folder, script: '' };
}

export async function findDeclared(project: Project, file: string): Promise<Choice | undefined> {
  const known = declared.get(project) ?? new Map<string, Promise<Choice | undefined>>();
  declared.set(project, known);
  for (const folder of foldersAbove(file)) {
    if (!known.has(folder)) known.set(folder, readDeclaration(project, folder));
    const choice = await known.get(folder);
    if (choice) return choice;
  }
  return undefined;
}

async function readDeclaration(project: Project, folder: string): Promise<Choice | undefined> {
  const manifest = await readManifest(project, folder);
  const script = manifest.scripts.test;
  const files = project.tree.list(folder);
  const runner =
    NODE_RUNNERS.find((name) => new RegExp(`(^|[\\s/_])${name}(\\.js)?(\\s|$)`).test(script)) ??
    (/\s--test(\s|$)/.test(script) ? 'node --test' : undefined) ??
    NODE_RUNNERS.find((name) => name in manifest || files.some((file) => SETTINGS[name].test(file))) ??
    NODE_RUNNERS.find((name) => name in manifest.devDependencies || name in manifest.dependencies);
  return runner && { runner, folder, script };
}

/** A package.json with no name often only sets the module type of a folder of tests. */
async function findPackage(project: Project, file: string): Promise<string> {
  for (const folder of foldersAbove(file)) if ('name' in (await readManifest(project, folder))) return folder;
  return '';
}

/** A broken one declares nothing. Node reports it when the tests load. */
async function readManifest(project: Project, folder: string): Promise<z.output<typeof manifestSchema>> {
  try {
    return manifestSchema.parse(JSON.parse(await project.read(within(folder, 'package.json'))));
  } catch {
    return { scripts: { test: '' }, dependencies: {}, devDependencies: {} };
  }
}
