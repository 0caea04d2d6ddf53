import { basename, dirname, extname, join } from 'node:path';
import type { InlineTool } from '../../index.js';
import type { Declared } from '../declared-tools.js';
import { describeSource } from './description.js';
import { findLanguageOfName, type Language } from './languages.js';
import { definesUncalledRun, inspectPython } from './python.js';
import { readScript } from './read-script.js';
import { inspectBash, inspectJavaScript, type Traits } from './traits.js';

const INSPECTORS = {
  python: inspectPython,
  javascript: inspectJavaScript,
  typescript: inspectJavaScript,
  bash: inspectBash,
};
const IN_SCRIPTS = /^scripts\//i;
const OTHER_LANGUAGES = /\.(rb|pl|php|ps1|bat|cmd|r|lua|go|swift|zsh|fish|applescript)$/i;
/** Private and hidden files, `__init__.py`, tests and type declarations. */
const NEVER_A_TOOL =
  /\/[_.]|\/(tests?|__tests__)\/|\/(test_[^/]*|conftest)\.py$|_test\.py$|\.(test|spec|d)\.[mc]?[jt]s$/;

interface Script extends Traits {
  path: string;
  language: Language;
  description?: string;
  entry?: string;
}

/** The tools that are there only because the instructions run their script. */
export const mentionedTools = new WeakSet<InlineTool>();

/** Adds a tool for each runnable file under `scripts/`, then for each of `commands`, that no declared tool covers. */
export async function addScriptTools(
  root: string,
  files: string[],
  commands: string[],
  { tools: declared, shared }: Declared,
): Promise<{ tools: InlineTool[]; warnings: string[] }> {
  const warnings: string[] = [];
  const scripts = await inspectAll(
    root,
    files.filter((path) => IN_SCRIPTS.test(path)),
    warnings,
  );
  const others = await inspectAll(
    root,
    commands.filter((path) => !IN_SCRIPTS.test(path)),
    warnings,
  );

  const imported = new Set(
    scripts.flatMap(({ path, language, imports }) =>
      imports.filter((name) => name !== stemOf(path)).map((name) => keyOf(name, language)),
    ),
  );
  for (const { code, language = 'python' } of declared) {
    for (const name of INSPECTORS[language](code ?? '').imports) imported.add(keyOf(name, language));
  }
  const isImported = ({ path, language }: Script): boolean =>
    [stemOf(path), `${basename(dirname(path))}/${stemOf(path)}`].some((name) => imported.has(keyOf(name, language)));
  // Those elsewhere come last and make no script a helper, so that the instructions decide nothing about `scripts/`.
  const runnable = [
    scripts.filter((script) => script.isMain || (script.acts && !isImported(script))),
    others.filter(({ isMain, acts }) => isMain || acts),
  ]
    .flatMap((group) => group.sort((left, right) => left.path.split('/').length - right.path.split('/').length))
    .filter(({ path }) => !NEVER_A_TOOL.test(`/${path}`) && !declared.some(({ script }) => script === path));

  const tools = [...declared];
  const names = new Set(tools.map(({ name }) => name));
  for (const { path, language, description, entry } of runnable) {
    const inner = path.replace(IN_SCRIPTS, '').replaceAll('/', '_');
    const name = [stemOf(path), stemOf(inner), inner.replaceAll('.', '_')].find((each) => !names.has(each)) ?? path;
    if (name !== stemOf(path))
      warnings.push(`${join(root, path)}: Another tool is named "${stemOf(path)}", so this one is "${name}".`);
    names.add(name);
    const tool = {
      name,
      ...(description && { description }),
      language,
      script: path,
      root,
      ...(entry && { entry }),
      ...structuredClone(shared),
    };
    tools.push(tool);
    if (!IN_SCRIPTS.test(path)) mentionedTools.add(tool);
  }
  return { tools, warnings };
}

async function inspectAll(root: string, paths: string[], warnings: string[]): Promise<Script[]> {
  const scripts: Script[] = [];
  for (const path of paths) {
    const script = await inspect(root, path).catch((error: unknown) => void warnings.push((error as Error).message));
    if (script) scripts.push(script);
    else if (OTHER_LANGUAGES.test(path)) {
      warnings.push(
        `${join(root, path)}: This is no tool, since only Python, JavaScript, TypeScript and Bash can run.`,
      );
    }
  }
  return scripts;
}

async function inspect(root: string, path: string): Promise<Script | undefined> {
  if (extname(path) && !findLanguageOfName(path)) return undefined;
  const { text, language } = await readScript(join(root, path));
  if (!language) return undefined;
  const entry = language === 'python' && definesUncalledRun(text) ? 'run' : undefined;
  const traits = INSPECTORS[language](text);
  // A program's own main block comes before a `run` that it happens not to use.
  return {
    path,
    language,
    description: describeSource(text, language),
    entry: traits.isMain ? undefined : entry,
    ...traits,
  };
}

function stemOf(path: string): string {
  return basename(path, extname(path));
}

function keyOf(name: string, language: Language): string {
  return `${language === 'typescript' ? 'javascript' : language}:${name}`;
}
