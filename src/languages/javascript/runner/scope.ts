// What a tool's code finds around it, whichever kind of module it was written as.
import fs from 'node:fs';
import Module, { isBuiltin } from 'node:module';
import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Script } from 'node:vm';
import type { RunnerJob } from '../../language.js';
import { showValue } from './displays.js';
import { createImporter, createRequirer } from './imports.js';

export const MODULE_NAMES = ['require', 'module', 'exports', '__filename', '__dirname'];

export type Scope = ReturnType<typeof createScope>;

/** `tool` is what rewritten code knows as `__tool`. */
export function createScope(job: RunnerJob) {
  const { file, entry } = job;
  const module = Object.assign(new Module(file), { filename: file, loaded: true });
  const require = createRequirer(job, entry ? undefined : module);
  const meta = { url: pathToFileURL(file).href, filename: file, dirname: dirname(file), main: !entry };
  const tool = {
    import: createImporter(job),
    meta: {
      ...meta,
      resolve: (name: string): string => {
        if (isBuiltin(name)) return name.replace(/^(node:)?/, 'node:');
        return (name.startsWith('.') ? new URL(name, meta.url) : pathToFileURL(require.resolve(name))).href;
      },
    },
    exports: {} as Record<string, unknown>,
    local: undefined as unknown,
    show: showValue,
  };
  return { tool, require, module };
}

export function readSource({ file, cleanedFile }: RunnerJob): string {
  return fs.readFileSync(cleanedFile ?? file, 'utf8').replace(/^(\s*)#!/, '$1//');
}

/** `code` starts with a line 0, which our own words share. The outer function lets it declare a `require` of its own. */
export function wrap(code: string, filename: string): Script {
  const outer = `(__tool, ${MODULE_NAMES.join(', ')}) => async function ()`;
  return new Script(`${outer} { ${code}\n}`, { filename, lineOffset: -1 });
}

/** In the order of `MODULE_NAMES`. */
export function listModuleValues({ tool, require, module }: Scope): unknown[] {
  return [require, module, module.exports, tool.meta.filename, tool.meta.dirname];
}

export function runIn(scope: Scope, script: Script): Promise<unknown> {
  const body = script.runInThisContext() as (...given: unknown[]) => () => Promise<unknown>;
  return body(scope.tool, ...listModuleValues(scope)).call(scope.module.exports);
}
