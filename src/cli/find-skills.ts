import fs from 'node:fs/promises';
import { join } from 'node:path';
import type { InlineTool } from '../index.js';
import { loadSkill, loadSkills } from '../skills/index.js';
import { isManifestName } from '../skills/manifest.js';
import { explainFileError } from '../skills/read-file.js';
import { readScript } from '../skills/scripts/read-script.js';
import { holdsHome } from '../toolset/skills/skill-files.js';

/** Loads a skill, or a folder of them. A skill that was named by itself and cannot be loaded throws. */
export async function findSkills(path: string): ReturnType<typeof loadSkills> {
  const names = await fs.readdir(path).catch((error: unknown) => {
    if ((error as NodeJS.ErrnoException).code === 'ENOTDIR') return undefined;
    throw explainFileError(path, error);
  });
  if (names && !names.some(isManifestName)) {
    const found = await loadSkills(path);
    if (found.skills.length + found.problems.length > 0) return found;
  }
  return { skills: [await loadSkill(path)], problems: [] };
}

/**
 * The command lets a tool read the folder that it came from. A file that was saved straight into the home folder must
 * not get the keys beside it that way, so it runs as code alone.
 */
export async function keepOutOfHome(tool: InlineTool): Promise<InlineTool> {
  const { root, script, ...rest } = tool;
  if (root === undefined || !holdsHome(root)) return tool;
  return script === undefined ? rest : { ...rest, code: (await readScript(join(root, script))).text };
}

export function listRoots(tools: InlineTool[]): string[] {
  return [...new Set(tools.flatMap(({ root }) => root ?? []))];
}
