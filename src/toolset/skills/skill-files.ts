import { existsSync, readdirSync } from 'node:fs';
import fs from 'node:fs/promises';
import { homedir } from 'node:os';
import { relative, resolve } from 'node:path';
import { isInside } from '../../files/paths.js';
import { findRealPath } from '../../files/real-path.js';
import { InlineToolError } from '../../index.js';
import { listSkillFolder } from '../../skills/folder.js';
import { findManifest, isManifestName } from '../../skills/manifest.js';
import { readTextFile } from '../../skills/read-file.js';

const HIDDEN = /(^|\/)\.|\p{Cs}/u;

/** A lone YAML file lies among things that are none of its business, such as a project's keys. */
export function ownsFolder({ root }: { root: string }): boolean {
  return !holdsHome(root) && existsSync(root) && readdirSync(root).some(isManifestName);
}

/** A skill that was saved straight into the home folder must not get the keys beside it. */
export function holdsHome(root: string): boolean {
  return isInside(findRealPath(homedir()), root);
}

/** The files that a skill's instructions may refer to. */
export async function listSkillFiles(root: string): Promise<{ manifest?: string; files: string[] }> {
  if (!ownsFolder({ root })) return { files: [] };
  const manifest = findManifest(root, await fs.readdir(root));
  const { files } = await listSkillFolder(root);
  return { manifest, files: files.filter((path) => path !== manifest && !HIDDEN.test(path)) };
}

/** Reads only what is listed, and through no link to what is not. */
export async function readSkillFile(root: string, given: string): Promise<string> {
  const { manifest, files } = await listSkillFiles(root);
  const file = resolve(root, given.replace(/^\$\{?SKILL_DIR\}?\//, ''));
  const isListed = (path: string): boolean => [manifest, ...files].includes(relative(root, path));
  const real = isListed(file) ? await fs.realpath(file) : undefined;
  if (real !== undefined && isListed(real)) return (await readTextFile(real)).text;
  throw new InlineToolError(
    'not-found',
    `The skill has no file ${JSON.stringify(given)}. A hidden one is not read, nor one that leads out of the skill's folder.`,
  );
}
