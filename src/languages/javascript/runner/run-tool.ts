import fs from 'node:fs';
import Module, { isBuiltin } from 'node:module';
import { dirname } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { Script } from 'node:vm';
import type { RunnerJob } from '../../language.js';
import { createImporter, createRequirer, isTypeScript } from './imports.js';
import { loadTransform } from './lazy.js';
import { Unusable } from './values.js';

type Exports = Record<string, unknown>;

/** Runs a file as the body of an async function, whichever kind of module it was written as. Returns its value. */
export async function runTool(job: RunnerJob, input: unknown): Promise<unknown> {
  const { file, entry } = job;
  const module = Object.assign(new Module(file), { filename: file, loaded: true });
  const require = createRequirer(job, entry ? undefined : module);
  require.cache[file] = module;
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
    exports: {} as Exports,
    local: undefined as unknown,
  };
  const builtIn = entry ? [require, (globalThis as Exports)[entry], ({} as Exports)[entry]] : [];
  const body = compile(job).runInThisContext() as (...given: unknown[]) => () => Promise<unknown>;
  const value = await body(tool, require, module, module.exports, fileURLToPath(meta.url), meta.dirname).call(
    module.exports,
  );
  if (!entry) return value;
  const exported = module.exports as Exports | null;
  const found = [tool.exports[entry], tool.local, exported?.[entry], entry === 'default' && exported].find(
    (each) => typeof each === 'function' && !builtIn.includes(each),
  );
  if (!found) throw new Unusable('entry', `The tool defines no function named "${entry}".`);
  return (found as (input: unknown) => unknown).call(found === exported?.[entry] ? exported : undefined, input);
}

function compile({ file, cleanedFile, entry }: RunnerJob): Script {
  const source = fs.readFileSync(cleanedFile ?? file, 'utf8').replace(/^(\s*)#!/, '$1//');
  // Looking the entry up fails softly, as its name may be a keyword or belong to an export alone.
  const ending = entry && entry !== 'default' ? `try { __tool.local = eval(${JSON.stringify(entry)}); } catch {}` : '';
  // Our own words take a line 0, and the outer function lets the code declare a `require` of its own.
  const wrap = ({ head, body }: { head: string; body: string }): Script =>
    new Script(
      `(__tool, require, module, exports, __filename, __dirname) => async function () { ${head}\n${body}\n;${ending}}`,
      {
        filename: file,
        lineOffset: -1,
      },
    );
  if (!isTypeScript(file) && !/\b(import|export)\b/.test(source)) {
    try {
      return wrap({ head: '', body: source });
    } catch {
      // The parser below names the line and the column.
    }
  }
  return wrap(loadTransform().transform(source, isTypeScript(file)));
}
