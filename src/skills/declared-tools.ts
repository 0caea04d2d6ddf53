import fs from 'node:fs/promises';
import { basename, extname, relative, resolve } from 'node:path';
import { isRecord } from '../base/is-record.js';
import { isInside } from '../files/paths.js';
import { type InlineTool, validateTool } from '../index.js';
import { asksForPackages } from '../tool/inline-tool.js';
import { assignToolNames } from '../tool/tool-names.js';
import { isFeatureList } from './identity.js';
import type { Manifest } from './manifest.js';
import { readDeclaredPackages } from './packages/declared-packages.js';
import { describeSource } from './scripts/description.js';
import { findLanguageName, type Language } from './scripts/languages.js';
import { definesUncalledRun } from './scripts/python.js';
import { readScript } from './scripts/read-script.js';
import { readSettings, type Settings } from './settings.js';
import { type Field, quote, refuseMisspelt, sortFields } from './sort-fields.js';
import { CAPABILITY_KEYS, findKey, flatten, SKILL_KEYS, TOOL_KEYS } from './spelling.js';

const MAX_TOOLS = 1000;
/** Other programs' fields that are one letter from ours. */
const INNOCENT = ['writer', 'mode', 'note', 'node', 'sources', 'scripts'];

export interface Declared {
  tools: InlineTool[];
  /** What the skill says for all of its tools. */
  shared: Settings;
}

/** Reads `inline_tools` and `anonymous_tools`, two names for the same list. */
export async function readDeclaredTools(manifest: Manifest, root: string): Promise<Declared> {
  const fields = Object.fromEntries(Object.entries(manifest.fields).filter((entry) => !isFeatureList(...entry)));
  const { known, others } = sortFields(manifest, [], fields, SKILL_KEYS);
  for (const { written, meant, path, value } of others) {
    if (meant && meant !== 'root' && !INNOCENT.includes(flatten(written))) throw refuseMisspelt(manifest, path, meant);
    if (/^(metadata|permissions?|sandbox)$/i.test(written) && isRecord(value)) {
      const stray = Object.keys(value).find(
        (key) => findKey(key, SKILL_KEYS)?.isExact && /^(writes|network|capabilit|inline|anonym)/i.test(key),
      );
      if (stray)
        manifest.warn(
          [...path, stray],
          `"${stray}" has no effect under "${written}". Move it to the top level if it is meant for the sandbox.`,
        );
    }
    if (written === 'dependencies' && asksForPackages({ dependencies: value }))
      manifest.warn(
        path,
        '"dependencies" has no effect at the top level. Move it into a tool, requirements.txt or package.json.',
      );
    if (written === 'tools' && Array.isArray(value) && value.some((item) => isRecord(item) && 'code' in item)) {
      throw refuseMisspelt(manifest, path, 'inline_tools');
    }
  }
  const shared = readSettings(manifest, known);
  const entries = [known.inline_tools, known.anonymous_tools].flatMap((list) => listEntries(manifest, list));
  const tools: InlineTool[] = [];
  for (const entry of entries) {
    if (tools.length === MAX_TOOLS)
      throw manifest.refuse(entry.path, `The skill is over the limit of ${MAX_TOOLS} tools. Split it up.`);
    const tool = await readTool(manifest, entry, root, shared);
    if (tool.name !== undefined && tools.some(({ name }) => name === tool.name)) {
      throw manifest.refuse(
        [...entry.path, 'name'],
        `Two tools are named ${quote(tool.name)}. Give each a name of its own.`,
      );
    }
    tools.push(tool);
  }
  const unnamed = tools.filter(({ name }) => name === undefined);
  const names = assignToolNames(
    unnamed.map(() => 'inline_tool'),
    tools.flatMap(({ name }) => name ?? []),
  );
  for (const tool of unnamed) tool.name = names.shift();
  return { tools, shared };
}

function listEntries(manifest: Manifest, list: Field | undefined): Field[] {
  if (list === undefined || list.value === null) return [];
  const { value, path } = list;
  if (Array.isArray(value)) return value.map((item: unknown, index) => ({ value: item, path: [...path, index] }));
  if (isRecord(value) && Object.values(value).every(isRecord)) {
    return Object.entries(value).map(([name, item]) => ({
      value: { name, ...(item as object) },
      path: [...path, name],
    }));
  }
  throw manifest.refuse(path, `"${String(path.at(-1))}" must be a list of tools. Start each with "- name:".`);
}

async function readTool(
  manifest: Manifest,
  { value, path }: Field,
  root: string,
  shared: Settings,
): Promise<InlineTool> {
  if (!isRecord(value))
    throw manifest.refuse(path, `A tool needs fields such as "name" and "code", not ${quote(value)}.`);
  const { known, others } = sortFields(manifest, path, value, TOOL_KEYS);
  // It is not among TOOL_KEYS, where a near miss is an error: a package that goes unread grants nothing.
  const packages = others.find(({ written }) => flatten(written) === 'dependencies');
  for (const other of others) {
    if (other.meant && !INNOCENT.includes(flatten(other.written)))
      throw refuseMisspelt(manifest, other.path, other.meant);
    if (mentionsCapability(other.written, other.value)) throw refuseMisspelt(manifest, other.path, 'capabilities');
    if (other !== packages) manifest.warn(other.path, `Unknown field ${quote(other.written)} is ignored.`);
  }
  const places = { ...known, inputSchema: known.input_schema, outputSchema: known.output_schema };
  const names = [
    'name',
    'description',
    'source',
    'language',
    'code',
    'script',
    'entry',
    'inputSchema',
    'outputSchema',
  ] as const;
  const given = Object.fromEntries(
    names.map((name) => [name, places[name]?.value]).filter(([, each]) => each != null),
  ) as Record<string, unknown>;
  if (typeof given.name === 'number') given.name = String(given.name);
  if (typeof given.source === 'string') given.source = given.source.trim().toLowerCase();
  if (typeof given.language === 'string') given.language = findLanguageName(given.language) ?? given.language;
  const tool: InlineTool = { ...given, root, ...readSettings(manifest, known, shared) };

  const [problem] = validateTool(tool);
  if (problem) {
    const field = /^\w+/.exec(problem)?.[0] as keyof typeof places;
    throw manifest.refuse(places[field]?.path ?? path, `Invalid tool. ${problem}.`);
  }
  const finish = (found: InlineTool, text: string, language: Language): InlineTool => ({
    ...complete(found, text, language),
    ...(packages && { dependencies: readDeclaredPackages(manifest, packages, language) }),
  });
  if (tool.script === undefined) return finish(tool, tool.code ?? '', tool.language ?? 'python');
  const script = await locateScript(manifest, known.script?.path ?? path, root, tool.script);
  const source = await readScript(resolve(root, script));
  const language = tool.language ?? source.language;
  if (!language)
    throw manifest.refuse(path, `The language of ${quote(script)} is not known. Add "language" to the tool.`);
  return finish({ name: basename(script, extname(script)), ...tool, script, language }, source.text, language);
}

/** A field such as `permissions: { writes: false }` must not be passed over with a warning. */
function mentionsCapability(written: string, value: unknown): boolean {
  if (/^(permissions?|sandbox|access)$|write|network/i.test(written)) return true;
  return isRecord(value) && Object.keys(value).some((key) => findKey(key, CAPABILITY_KEYS));
}

async function locateScript(manifest: Manifest, path: Field['path'], root: string, given: string): Promise<string> {
  const file = resolve(root, given.replaceAll('\\', '/'));
  const real = await fs.realpath(file).catch(() => undefined);
  if (real === undefined)
    throw manifest.refuse(path, `The script ${quote(given)} does not exist. Give its path from the skill's folder.`);
  if (!isInside(real, root) || !isInside(file, root)) {
    throw manifest.refuse(path, `The script ${quote(given)} leads out of the skill's folder. Copy the file in.`);
  }
  return relative(root, file);
}

function complete(tool: InlineTool, text: string, language: Language): InlineTool {
  const description = tool.description?.trim() ?? describeSource(text, language);
  const entry = tool.entry ?? (language === 'python' && definesUncalledRun(text) ? 'run' : undefined);
  return { ...tool, ...(description && { description }), ...(entry && { entry }) };
}
