import fs from 'node:fs';
import { posix } from 'node:path';
import { InlineToolError } from '../../index.js';
import { isGenerated } from '../../skills/folder.js';
import { isManifestName } from '../../skills/manifest.js';
import { MIB } from '../../skills/read-file.js';
import { isInside } from '../../workspace/scanner.js';
import { type DiskFolder, leadsOutside, measureFolder, readFolder } from './folder.js';

const MOST_BYTES = 256 * MIB;

/** False where the skill is a YAML or JSON file, which may lie in a project's folder among other things. */
export function isSkillFolder(root: string): boolean {
  return fs.readdirSync(root).some(isManifestName);
}

/** What a copy of a skill holds, for an agent or for a worker. Like the loader, it leaves out links that lead outside. */
export async function readSkillFolder(root: string): Promise<DiskFolder> {
  const isOwned = isSkillFolder(root);
  const skips = (path: string): boolean => {
    const name = posix.basename(path);
    if (name === 'node_modules') return !isOwned;
    return isGenerated(name) || /^\.(assay|env(\..*)?)$/s.test(name) || (!isOwned && name.startsWith('.'));
  };
  const folder = await readFolder(root, { skips, hashes: () => false });
  if (measureFolder(folder) > MOST_BYTES) {
    const message = `"${root}" is over the limit of ${MOST_BYTES / MIB} MiB for a copy. Give the skill a folder of its own.`;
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
  return { ...folder, entries: new Map(kept) };
}
