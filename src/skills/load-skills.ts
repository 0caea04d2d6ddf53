import fs from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { InlineToolError } from '../index.js';
import { followLink, isGenerated } from './folder.js';
import { loadSkill, type Skill } from './load-skill.js';
import { isManifestName, MAX_TOKENS } from './manifest.js';
import { parseYaml } from './parse-yaml.js';
import { explainFileError, readTextFile, refuseFile } from './read-file.js';

const MAX_DEPTH = 8;
const MAX_FOLDERS = 10_000;

/**
 * Loads every skill in a folder and the folders below it, in order of path. What cannot be loaded goes to `problems`
 * and stops nothing else. Only a `dir` that is itself missing or unreadable throws.
 */
export async function loadSkills(
  dir: string,
): Promise<{ skills: Skill[]; problems: { path: string; message: string }[] }> {
  if (typeof dir !== 'string' || !dir)
    throw new InlineToolError('invalid-option', 'loadSkills takes the path of a folder.');
  const skills: Skill[] = [];
  const problems: { path: string; message: string }[] = [];
  const origins = new Map<string, string>();
  let folders = 0;

  const load = async (path: string): Promise<void> => {
    const skill = await loadSkill(path);
    const namesake = origins.get(skill.name);
    if (namesake) skill.warnings.push(`${path}: The skill "${namesake}" has the same name. Rename one of them.`);
    else origins.set(skill.name, path);
    skills.push(skill);
  };

  const search = async (folder: string, top: string, depth: number): Promise<void> => {
    if (depth > MAX_DEPTH)
      throw refuseFile(folder, `This is over the limit of ${MAX_DEPTH} levels of folders, and was not searched.`);
    if (++folders > MAX_FOLDERS)
      throw refuseFile(folder, `The search stopped at the limit of ${MAX_FOLDERS} folders. Give a narrower one.`);
    const entries = await fs.readdir(folder, { withFileTypes: true });
    if (entries.some((entry) => isManifestName(entry.name) && !entry.isDirectory())) return load(folder);
    for (const entry of entries.filter(({ name }) => !isGenerated(name)).sort((a, b) => (a.name < b.name ? -1 : 1))) {
      if (folders > MAX_FOLDERS) return;
      const path = join(folder, entry.name);
      try {
        // What a link leads to inside the folder is found under its own name.
        const problem = entry.isSymbolicLink() && (await followLink(path, top)).problem;
        if (problem) throw refuseFile(path, problem);
        if (entry.isDirectory()) await search(path, top, depth + 1);
        else if (entry.isFile() && (await isSkillFile(path))) await load(path);
      } catch (error) {
        problems.push({ path, message: explainFileError(path, error).message });
      }
    }
  };

  const top = await openFolder(resolve(dir));
  await search(top, top, 0).catch((error: unknown) =>
    problems.push({ path: top, message: explainFileError(top, error).message }),
  );
  return { skills, problems };
}

async function openFolder(dir: string): Promise<string> {
  try {
    if (!(await fs.stat(dir)).isDirectory())
      throw refuseFile(dir, 'This is not a folder. Load one file with loadSkill.');
    await fs.access(dir, fs.constants.R_OK);
    return await fs.realpath(dir);
  } catch (error) {
    throw explainFileError(dir, error);
  }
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
