import type { Script } from 'node:vm';
import type { RunnerJob } from '../../language.js';
import { isTypeScript } from './imports.js';
import { loadTransform } from './lazy.js';
import { createScope, readSource, runIn, wrap } from './scope.js';
import { Unusable } from './values.js';

type Exports = Record<string, unknown>;

/** Runs a file as the body of an async function, whichever kind of module it was written as. Returns its value. */
export async function runTool(job: RunnerJob, input: unknown): Promise<unknown> {
  const { file, entry } = job;
  const scope = createScope(job);
  const { tool, module, require } = scope;
  require.cache[file] = module;
  const builtIn = entry ? [require, (globalThis as Exports)[entry], ({} as Exports)[entry]] : [];
  const value = await runIn(scope, compile(job));
  if (!entry) return value;
  const exported = module.exports as Exports | null;
  const found = [tool.exports[entry], tool.local, exported?.[entry], entry === 'default' && exported].find(
    (each) => typeof each === 'function' && !builtIn.includes(each),
  );
  if (!found) throw new Unusable('entry', `The tool defines no function named "${entry}".`);
  return (found as (input: unknown) => unknown).call(found === exported?.[entry] ? exported : undefined, input);
}

function compile(job: RunnerJob): Script {
  const { file, entry } = job;
  const source = readSource(job);
  // Looking the entry up fails softly, as its name may be a keyword or belong to an export alone.
  const ending = entry && entry !== 'default' ? `try { __tool.local = eval(${JSON.stringify(entry)}); } catch {}` : '';
  const shows = job.display && !entry;
  if (!shows && !isTypeScript(file) && !/\b(import|export)\b/.test(source)) {
    try {
      return wrap(`\n${source}\n;${ending}`, file);
    } catch {
      // The parser below names the line and the column.
    }
  }
  const { transform, showLast } = loadTransform();
  const code = transform(source, isTypeScript(file));
  return wrap(`${shows ? showLast(code) : code}\n;${ending}`, file);
}
