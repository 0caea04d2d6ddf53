import type { Dirent } from 'node:fs';
import fs from 'node:fs/promises';
import { join } from 'node:path';
import { isInside } from '../files/paths.js';
import { followLink, isGenerated } from './folder.js';
import { isManifestName, MAX_TOKENS } from './manifest.js';
import { parseYaml } from './parse-yaml.js';
import { explainFileError, readTextFile, refuseFile } from './read-file.js';

const MAX_DEPTH = 8;
const MAX_FOLDERS = 10_000;

/** A skill to load, or with `problem` a place that could not be searched. */
export interface Found {
  path: string;
  /** Of a skill that was reached through a link. */
  target?: string;
  problem?: string;
}

/** Lists the skills in and below a real folder in order of path, each once, and under its own path if it has one there. */
export async function searchForSkills(top: string): Promise<Found[]> {
  const found: Found[] = [];
  let folders = 0;
  const note = (path: string) => (error: unknown) =>
    void found.push({ path, problem: explainFileError(path, error).message });

  const list = async (folder: string): Promise<Dirent[]> => {
    if (++folders > MAX_FOLDERS)
      throw refuseFile(folder, `The search stopped at the limit of ${MAX_FOLDERS} folders. Give a narrower one.`);
    const entries = await fs.readdir(folder, { withFileTypes: true });
    return entries.filter(({ name }) => !isGenerated(name)).sort((a, b) => (a.name < b.name ? -1 : 1));
  };

  const search = async (folder: string, depth: number): Promise<void> => {
    if (depth > MAX_DEPTH)
      throw refuseFile(folder, `This is over the limit of ${MAX_DEPTH} levels of folders, and was not searched.`);
    const entries = await list(folder);
    if (holdsManifest(entries)) return void found.push({ path: folder });
    for (const entry of entries) {
      if (folders > MAX_FOLDERS) return;
      const path = join(folder, entry.name);
      try {
        if (entry.isSymbolicLink()) await follow(path);
        else if (entry.isDirectory()) await search(path, depth + 1);
        else if (entry.isFile() && (await isSkillFile(path))) found.push({ path });
      } catch (error) {
        note(path)(error);
      }
    }
  };

  // A host lets tools read the root of each skill that is found. So a link, which a checkout may bring along, starts no
  // search of the machine, and is not followed to a lone file, whose root is whatever folder holds it.
  const follow = async (link: string): Promise<void> => {
    const { target = '', problem } = await followLink(link, '/');
    if (problem) throw refuseFile(link, problem);
    const entries = (await fs.stat(target)).isDirectory() ? await list(link) : [];
    if (holdsManifest(entries)) return void found.push({ path: link, target });
    const before = found.length;
    for (const { name } of entries.filter((entry) => entry.isDirectory())) {
      const path = join(link, name);
      if (folders <= MAX_FOLDERS && holdsManifest((await list(path).catch(note(path))) ?? []))
        found.push({ path, target: join(target, name) });
    }
    if (found.length === before && !isInside(target, top))
      throw refuseFile(link, `This link leads out of "${top}" to no skill's folder. Point it at one, or remove it.`);
  };

  await search(top, 0).catch(note(top));
  const seen = new Set(found.flatMap(({ path, target }) => (target ? [] : path)));
  return found.filter(({ target }) => !target || (!seen.has(target) && seen.add(target)));
}

function holdsManifest(entries: Dirent[]): boolean {
  return entries.some((entry) => isManifestName(entry.name) && !entry.isDirectory());
}

/** Other YAML and JSON lies among skills too. YAML that is too broken to tell is reported by throwing. */
async function isSkillFile(path: string): Promise<boolean> {
  if (!/\.(ya?ml|json)$/i.test(path)) return false;
  const isJson = /\.json$/i.test(path);
  const text = await readTextFile(path).then(
    (decoded) => decoded.text,
    (error: unknown) => {
      if (!isJson) throw error;
      return '';
    },
  );
  if (/\b(inline|anonymous)[_ -]?tools?["']?[ \t]*:/i.test(text)) return true;
  if (isJson) return false;
  if (/^description:/m.test(text) && /^(name|instructions):/m.test(text))
    return !/^(cases|runs|jobs|apiVersion):/m.test(text);
  if (!/^---/m.test(text.slice(1))) parseYaml(text, path, { maxTokens: MAX_TOKENS });
  return false;
}
