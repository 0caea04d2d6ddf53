// Loaded before the tests under Node's runner and mocha: TypeScript, the layers, and how the process ended.
import fs from 'node:fs';
import Module, { register } from 'node:module';
import { isMainThread } from 'node:worker_threads';
import { listGuesses } from '../../../languages/typescript/resolve-hook.js';
import { ASSERTION_LIBRARY, compile } from './typescript.js';

interface Loader {
  _extensions: Record<
    string,
    (module: { _compile(code: string, file: string, format: string): void }, file: string) => void
  >;
  _resolveFilename: (name: string, ...rest: unknown[]) => string;
  _load: (name: string, ...rest: unknown[]) => unknown;
}

const loader = Module as unknown as Loader;
const { appendFileSync, readFileSync } = fs;
const { _resolveFilename: resolveFilename, _load: load } = loader;
const endingFile = process.env.GATE_ENDING;
// The processes that a test starts must not answer for it.
delete process.env.GATE_ENDING;

for (const extension of ['.ts', '.tsx', '.cts', '.jsx']) {
  loader._extensions[extension] = (module, file) =>
    module._compile(compile(readFileSync(file, 'utf8'), file, true), file, 'commonjs');
}

loader._resolveFilename = (name, ...rest) => {
  for (const guess of [name, ...listGuesses(name)]) {
    try {
      return resolveFilename.call(loader, guess, ...rest);
    } catch {
      continue;
    }
  }
  return resolveFilename.call(loader, name, ...rest);
};

if (isMainThread) register('./hooks.mjs', import.meta.url, { data: { endingFile } });

if (endingFile) {
  process.once('beforeExit', () => appendFileSync(endingFile, 'drained\n'));
  loader._load = (name, ...rest) => {
    if (ASSERTION_LIBRARY.test(name)) appendFileSync(endingFile, 'asserts\n');
    return load.call(loader, name, ...rest);
  };
}
