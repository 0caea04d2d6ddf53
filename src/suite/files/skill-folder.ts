import fs from 'node:fs';
import { posix } from 'node:path';
import { ancestorsOf, isInside } from '../../files/paths.js';
import { InlineToolError } from '../../index.js';
import { isGenerated } from '../../skills/folder.js';
import type { Skill } from '../../skills/index.js';
import { isManifestName } from '../../skills/manifest.js';
import { MIB } from '../../skills/read-file.js';
import { type DiskFolder, leadsOutside, measureFolder, readFolder } from './folder.js';

export interface SkillFolder extends DiskFolder {
  /** What a tool can read in the skill's own folder and may need, but will not find in a copy. */
  withheld: string[];
}

const MAX_BYTES = 256 * MIB;
const SECRETS = /^\.env(\..*)?$/s;
const TEMPLATES = /^\.env(\..*)?\.(example|sample|template)$/s;
const PACKAGES = /^(node_modules|\.?venv)$/;

/** False where the skill is a YAML or JSON file, which may lie in a project's folder among other things. */
export function isSkillFolder(root: string): boolean {
  return fs.readdirSync(root).some(isManifestName);
}

/** What a copy of a skill holds, for an agent or for a worker. Like the loader, it leaves out links that lead outside. */
export async function readSkillFolder(skill: Skill): Promise<SkillFolder> {
  const { root } = skill;
  const isOwned = isSkillFolder(root);
  const named = listScriptPaths(skill);
  const withheld: string[] = [];
  const skips = (path: string): boolean => {
    const name = posix.basename(path);
    const isSecret = SECRETS.test(name) && !TEMPLATES.test(name);
    // A script is no reason to send what lies beside it in a hidden folder.
    const isSkipped = isSecret || (!named.has(path) && path.split('/').some((each) => isForeign(each, isOwned)));
    if (isSkipped && (!isGenerated(name) || PACKAGES.test(name))) withheld.push(path);
    return isSkipped;
  };
  const folder = await readFolder(root, { skips, hashes: () => false });
  if (measureFolder(folder) > MAX_BYTES) {
    const message = `"${root}" is over the limit of ${MAX_BYTES / MIB} MiB for a copy. Give the skill a folder of its own.`;
    throw new InlineToolError('invalid-file', message, { paths: [root] });
  }

  const all = new Map(folder.entries);
  for (const [path, entry] of all) {
    if (entry.target === undefined || !isInside(entry.target, root)) continue;
    all.set(path, { ...entry, target: posix.relative(posix.dirname(`${root}/${path}`), entry.target) || '.' });
  }
  const kept = [...all].filter(([path, { type }]) =>
    type === 'symlink' ? !leadsOutside(all, path) : type !== 'special',
  );
  return { ...folder, entries: new Map(kept), withheld: withheld.sort() };
}

function isForeign(name: string, isOwned: boolean): boolean {
  if (name === 'node_modules') return !isOwned;
  return isGenerated(name) || (!isOwned && name.startsWith('.') && !TEMPLATES.test(name));
}

/** The scripts that the tools name, what their links lead to, and the folders above them. */
function listScriptPaths({ root, tools }: Skill): Set<string> {
  const files = tools.flatMap(({ script }) => {
    const file = typeof script === 'string' && posix.resolve(root, script);
    return file && isInside(file, root) && fs.existsSync(file) ? [file, fs.realpathSync(file)] : [];
  });
  const paths = files.map((file) => posix.relative(root, file));
  return new Set(paths.flatMap((path) => [path, ...ancestorsOf(path)]));
}
