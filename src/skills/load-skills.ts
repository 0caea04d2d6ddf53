import fs from 'node:fs/promises';
import { resolve } from 'node:path';
import { InlineToolError } from '../index.js';
import { loadSkill, type Skill } from './load-skill.js';
import { explainFileError, refuseFile } from './read-file.js';
import { searchForSkills } from './search.js';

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

  const load = async (path: string): Promise<void> => {
    const skill = await loadSkill(path);
    const namesake = origins.get(skill.name);
    if (namesake) skill.warnings.push(`${path}: The skill "${namesake}" has the same name. Rename one of them.`);
    else origins.set(skill.name, path);
    skills.push(skill);
  };

  for (const { path, problem } of await searchForSkills(await openFolder(resolve(dir)))) {
    const message = problem ?? (await load(path).catch((error: unknown) => explainFileError(path, error).message));
    if (message) problems.push({ path, message });
  }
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
