import fs from 'node:fs';
import Module, { createRequire, register } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { RunnerJob } from '../../language.js';
import { loadTransform } from './lazy.js';

type Namespace = Record<string, unknown>;
type Import = (name: string, options?: unknown) => Promise<Namespace>;
type Compiling = NodeJS.Module & { _compile(source: string, file: string): void };

/** The name under which each folder seems to do the importing. */
const IMPORTER = 'inline-tool.cjs';

let hasHooks = false;

export function isTypeScript(file: string): boolean {
  return /\.[cm]?ts$/i.test(file);
}

/** A `require` that looks in each of the job's folders in turn. */
export function createRequirer({ importDirs }: RunnerJob, main: Module | undefined): NodeJS.Require {
  const requires = importDirs.map((folder) => createRequire(join(folder, IMPORTER)));
  const first = requires[0] as NodeJS.Require;
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- Node 20 has no other hook for require().
  const { extensions } = first;
  for (const extension of ['.ts', '.cts']) {
    extensions[extension] = (module, file) =>
      (module as Compiling)._compile(loadTransform().compile(fs.readFileSync(file, 'utf8'), true), file);
  }
  const choose = (name: string): NodeJS.Require => requires.find((each) => canResolve(each, name)) ?? first;
  return Object.assign((name: string): unknown => choose(name)(name), first, {
    main,
    resolve: (name: string) => choose(name).resolve(name),
  });
}

/** The same for `import`. `names` are those that a static import asked for. */
export function createImporter({
  file,
  importDirs,
}: RunnerJob): (name: unknown, options?: unknown, names?: string[]) => Promise<Namespace> {
  return async (given, options, names = []) => {
    const name = String(given);
    // Hooks cost a thread, so they are set only for what may be TypeScript.
    if (!hasHooks && (isTypeScript(name) || (isTypeScript(file) && /^(\.|\/|file:)/.test(name)))) {
      register(pathToFileURL(join(__dirname, 'hooks.mjs')));
      hasHooks = true;
    }
    const namespace = await importFrom(importDirs, name, options);
    const missing = names.find((each) => !(each in namespace));
    if (missing === undefined) return namespace;
    throw new SyntaxError(`The module "${name}" does not provide an export named "${missing}"`);
  };
}

async function importFrom(folders: string[], name: string, options: unknown): Promise<Namespace> {
  let firstError: unknown;
  for (const folder of folders) {
    const importer = new Module(join(folder, IMPORTER)) as Compiling;
    importer._compile('module.exports = (name, options) => import(name, options);', importer.id);
    try {
      return await (importer.exports as Import)(name, options);
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      if (code !== 'ERR_MODULE_NOT_FOUND' || !message.includes(importer.id)) throw error;
      firstError ??= Object.assign(error as Error, { message: message.replace(IMPORTER, '') });
    }
  }
  throw firstError;
}

function canResolve(require: NodeJS.Require, name: string): boolean {
  try {
    return Boolean(require.resolve(name));
  } catch {
    return false;
  }
}
