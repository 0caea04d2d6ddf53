import { basename, dirname, extname, join } from 'node:path';
import { isRecord } from '../base/is-record.js';
import { readAsMeant } from './as-meant.js';
import { splitFrontMatter } from './front-matter.js';
import { type KeyPath, parseYaml, type YamlFile } from './parse-yaml.js';
import { readTextFile, refuseFile } from './read-file.js';
import { findKey, SKILL_KEYS } from './spelling.js';

export type Fields = Record<string, unknown>;

/** The file that defines a skill. */
export interface Manifest extends Pick<YamlFile, 'warnings' | 'refuse'> {
  file: string;
  fields: Fields;
  /** Of a Markdown file. */
  body?: string;
  warn(path: KeyPath, problem: string): void;
}

export const MAX_TOKENS = 100_000;
const NAMES = ['skill.md', 'skill.yaml', 'skill.yml', 'skill.json'];

export function isManifestName(name: string): boolean {
  return NAMES.includes(name.toLowerCase());
}

/** Picks the file that makes a folder a skill. */
export function findManifest(folder: string, names: string[]): string | undefined {
  if (names.includes('SKILL.md')) return 'SKILL.md';
  const found = names.filter(isManifestName).sort();
  const markdown = found.filter((name) => /\.md$/i.test(name));
  const [first, second] = markdown.length > 0 ? markdown : found;
  if (first && second) throw refuseFile(join(folder, first), `"${second}" defines this skill too. Keep one of them.`);
  return first;
}

/** Registries keep their own notes in a `skill.json`. One that declares tools or capabilities must not go unread. */
export async function checkRivals(file: string, files: string[]): Promise<string[]> {
  const own = basename(file);
  const warnings = [];
  for (const name of /\.md$/i.test(own) ? files.filter((each) => each !== own && isManifestName(each)) : []) {
    const rival = join(dirname(file), name);
    const { text } = await readTextFile(rival).catch(() => ({ text: '' }));
    if (/\b(writes|network|(inline|anonymous)[-_]?tools)["']? *:/i.test(text))
      throw refuseFile(rival, `"${own}" defines this skill too. Move these fields to its front matter.`);
    warnings.push(`${rival}: This file is not read, since "${own}" defines the skill.`);
  }
  return warnings;
}

export async function readManifest(file: string): Promise<Manifest> {
  const format = extname(file).toLowerCase();
  if (!['.md', '.yaml', '.yml', '.json'].includes(format)) {
    throw refuseFile(file, 'This is not a skill. Give a folder with SKILL.md, or a .yaml, .yml or .json file.');
  }
  const { text, encoding } = await readTextFile(file);
  const parts =
    format === '.md' ? splitFrontMatter(text, file) : { head: text, firstLine: 1, body: undefined, warnings: [] };
  const yaml = parseYaml(parts.head, file, {
    firstLine: parts.firstLine,
    maxTokens: MAX_TOKENS,
    ...(format !== '.json' && { isProse, mend: readAsMeant }),
  });
  if (!isRecord(yaml.data))
    throw yaml.refuse([], 'Expected the fields of a skill, such as "name:" and "description:".');

  const warnings = [...parts.warnings, ...yaml.warnings];
  // YAML allows every form of Unicode. Other programs look for "---" in the first bytes of SKILL.md.
  if (format === '.md' ? encoding !== 'UTF-8' : encoding === 'Windows-1252') {
    warnings.unshift(`${file}: The file was read as ${encoding}. Save it as UTF-8 without a BOM.`);
  }
  if (/^skill\.md$/i.test(basename(file)) && basename(file) !== 'SKILL.md') {
    warnings.unshift(`${file}: The specification names this file SKILL.md. Rename it.`);
  }
  return {
    file,
    fields: yaml.data,
    body: parts.body,
    warnings,
    warn: (path, problem) => warnings.push(`${file}:${yaml.lineOf(path)}: ${problem}`),
    refuse: (path, problem) => yaml.refuse(path, problem),
  };
}

/** Whatever decides what a tool may do is never guessed at. */
function isProse(key: string, isTopLevel: boolean): boolean {
  if (/^(short[-_])?description$|^title$/i.test(key)) return true;
  return isTopLevel && key !== 'metadata' && findKey(key, SKILL_KEYS) === undefined;
}
