import { foldersAbove } from '../project/conventions.js';
import type { Project } from '../project/project.js';
import { type Choice, findPackage, readPackage } from './node-package.js';
import { findTaker } from './node-places.js';
import type { NodeRunner } from './test-script.js';

const IMPORTS: [NodeRunner, RegExp][] = [
  ['node --test', /\b(from|require\(|import\()\s*['"](node:test|tape|tap|uvu)['"]/],
  ['vitest', /\bfrom\s*['"]vitest['"]/],
  ['jest', /\b(from|require\()\s*['"]@jest\/globals['"]/],
];
const CALLS_GLOBALS = /(^|[^.\w])(describe|it|test|suite)[.(]/;

/** A file that imports a runner can run under no other. Else the script that names it decides, or the nearest package. */
export async function chooseRunner(
  project: Project,
  file: string,
  isShipped: (name: string) => boolean,
): Promise<Choice> {
  const choices = [await findTaker(project, file), await findDeclared(project, file)].flatMap((each) => each ?? []);
  const text = await project.read(file);
  const imported = IMPORTS.find(([, pattern]) => pattern.test(text))?.[0];
  const choice = choices.find(({ runner }) => !imported || imported === runner);
  if (choice) return choice;
  // Without settings, only these two give a file the globals that it calls.
  const shipped = CALLS_GLOBALS.test(text) ? (['jest', 'mocha'] as const).find(isShipped) : undefined;
  const folder = choices[0]?.folder ?? (await findPackage(project, file));
  return { runner: imported ?? shipped ?? 'node --test', folder, command: [] };
}

async function findDeclared(project: Project, file: string): Promise<Choice | undefined> {
  for (const folder of foldersAbove(file)) {
    const { main } = await readPackage(project, folder, file);
    if (main) return main;
  }
  return undefined;
}
