// Lets `import` load TypeScript and look in the layers. Node runs these on a thread of their own.
import fs from 'node:fs';
import type { InitializeHook, LoadHook, ResolveHook } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { compileFunction } from 'node:vm';
import { listGuesses, resolveOrGuess } from '../../../languages/typescript/resolve-hook.js';
import { ASSERTION_LIBRARY, compile, DECLARES_COMMONJS_NAME } from './typescript.js';

let endingFile: string | undefined;
let entry: string | undefined;

export const initialize: InitializeHook<{ endingFile?: string }> = (data) => {
  ({ endingFile } = data);
};

export const resolve: ResolveHook = async (name, context, next) => {
  if (endingFile && ASSERTION_LIBRARY.test(name)) fs.appendFileSync(endingFile, 'asserts\n');
  const { parentURL } = context;
  // The layers' packages lie in a node_modules folder beside this file.
  const found = /^[./]/.test(name)
    ? await resolveOrGuess([name, context, next], listGuesses(name))
    : await resolveOrGuess([name, context, next], [name], import.meta.url);
  if (parentURL === undefined) entry = found.url;
  return found;
};

export const load: LoadHook = (url, context, next) => {
  if (!/^file:[^?#]*\.([cm]?ts|[jt]sx)([?#]|$)/.test(url)) return next(url, context);
  const file = fileURLToPath(url);
  const source = fs.readFileSync(file, 'utf8');
  if (isCommonJs(file, source, url === entry)) return { format: 'commonjs', shortCircuit: true };
  return { format: 'module', source: compile(source, file, false), shortCircuit: true };
};

/** As tsc would decide, except that a module's importer needs its names, and that some code can only be a module. */
function isCommonJs(file: string, source: string, isEntry: boolean): boolean {
  if (/\.[cm]ts$/.test(file)) return file.endsWith('.cts');
  if (isInModulePackage(dirname(file))) return false;
  const usesCommonJs = /\b(require\(|module\.exports|__dirname|__filename|export =)/.test(source);
  const isModern = source.includes('import.meta');
  if (usesCommonJs ? isModern && source.search(DECLARES_COMMONJS_NAME) >= 0 : isModern || !isEntry) return false;
  try {
    compileFunction(compile(source, file, true));
    return true;
  } catch {
    return false;
  }
}

function isInModulePackage(folder: string): boolean {
  const manifest = join(folder, 'package.json');
  if (fs.existsSync(manifest)) return /"type"\s*:\s*"module"/.test(fs.readFileSync(manifest, 'utf8'));
  return folder !== '/' && isInModulePackage(dirname(folder));
}
