import fs from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { isInside } from '../files/paths.js';
import { type InlineTool, InlineToolError } from '../index.js';
import { readDeclaredTools } from './declared-tools.js';
import { digestFiles } from './digest.js';
import { listSkillFolder } from './folder.js';
import { readIdentity } from './identity.js';
import { checkRivals, findManifest, isManifestName, readManifest } from './manifest.js';
import { addPackages } from './packages/add-packages.js';
import { explainFileError, refuseFile } from './read-file.js';
import { findCommands } from './scripts/commands.js';
import { addScriptTools } from './scripts/script-tools.js';

/** A skill, read from its files. Nothing in it has run, and loading it grants nothing. */
export interface Skill {
  name: string;
  description: string;
  /** What the model should read before it uses the tools: the body of `SKILL.md`. */
  instructions: string;
  /** Its folder, with links resolved. Put it in the context's `readPaths`, or its tools are `denied`. */
  root: string;
  /** The declared ones, then one for each runnable script, named after its file without the extension. */
  tools: InlineTool[];
  /** The entries of `metadata`, and the other fields of the file, such as `license`. */
  metadata: Record<string, unknown>;
  /** What breaks the specification or was left out. Each starts with the file, and the line where there is one. */
  warnings: string[];
  /** Of the names and bytes of its files. Moving the folder does not change it. */
  sha256: string;
}

/** Loads a folder with `SKILL.md`, or a YAML or JSON file. Throws `not-found`, or `invalid-file` with file and line. */
export async function loadSkill(path: string): Promise<Skill> {
  if (typeof path !== 'string' || !path) {
    throw new InlineToolError('invalid-option', "loadSkill takes the path of a skill's folder or file.");
  }
  try {
    return await load(resolve(path));
  } catch (error) {
    throw explainFileError((error as NodeJS.ErrnoException).path ?? path, error);
  }
}

async function load(path: string): Promise<Skill> {
  const { root, file } = await locate(path);
  // A file under any other name may lie among things that are none of its business.
  const ownsFolder = isManifestName(basename(file));
  const manifest = await readManifest(file);
  // An installer's link bears the skill's name, whatever the folder in its store is called.
  const folderName = basename(manifest.fields.name === basename(path) ? path : root);
  const { metadata, ...identity } = readIdentity(manifest, ownsFolder ? folderName : undefined);
  const declared = await readDeclaredTools(manifest, root);
  const folder = ownsFolder ? await listSkillFolder(root) : { files: [basename(file)], warnings: [] };
  const rivals = await checkRivals(file, folder.files);
  const commands = findCommands(identity.instructions, identity.name, folder.files);
  const scripts = await addScriptTools(root, folder.files, commands, declared);
  const { tools, warnings } = await addPackages({ root, file, paths: folder.files }, scripts.tools);
  return {
    ...identity,
    root,
    tools,
    metadata,
    warnings: [...manifest.warnings, ...rivals, ...folder.warnings, ...scripts.warnings, ...warnings],
    sha256: await digestFiles(root, [...folder.files, ...declared.tools.flatMap(({ script }) => script ?? [])]),
  };
}

async function locate(path: string): Promise<{ root: string; file: string }> {
  const real = await fs.realpath(path);
  if (!(await fs.stat(real)).isDirectory()) return { root: dirname(real), file: real };
  const name = findManifest(real, await fs.readdir(real));
  if (name === undefined) {
    const message = `${path}: This folder has no SKILL.md. Add one, or give the path of a skill's YAML file.`;
    throw new InlineToolError('not-found', message, { paths: [path] });
  }
  const file = join(real, name);
  if (!isInside(await fs.realpath(file), real)) {
    throw refuseFile(file, "This link leads out of the skill's folder, and is not followed. Copy the file in.");
  }
  return { root: real, file };
}
