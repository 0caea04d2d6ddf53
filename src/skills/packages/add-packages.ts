import { dirname, join } from 'node:path';
import type { Dependencies, InlineTool } from '../../index.js';
import { MAX_REQUIREMENTS, type PackageKind } from '../../tool/dependencies.js';
import { readScriptRequirements } from '../../tool/script-metadata.js';
import { readScript } from '../scripts/read-script.js';
import { KINDS_OF } from './declared-packages.js';
import { acceptListed, type Listed, type Requirement, type Warn } from './listing.js';
import { readPackageJson } from './package-json.js';
import { readPyproject } from './pyproject.js';
import { readRequirementsTxt } from './requirements-txt.js';
import { openSkillFiles, type SkillFiles } from './skill-files.js';

const MAX_WARNINGS = 20;
const READERS: Record<PackageKind, Record<string, (path: string, files: SkillFiles) => Promise<Listed[]>>> = {
  python: { 'requirements.txt': readRequirementsTxt, 'pyproject.toml': readPyproject },
  node: { 'package.json': readPackageJson },
};

/** Gives each tool the packages that the skill lists for it. A list that no tool would take is not read. */
export async function addPackages(
  { root, file, paths }: { root: string; file: string; paths: string[] },
  given: InlineTool[],
): Promise<{ tools: InlineTool[]; warnings: string[] }> {
  const warnings = new Set<string>();
  const files = openSkillFiles(root, paths, (place, problem) => warnings.add(`${place}: ${problem}`));
  const listFolder = rememberFolders(files);
  const tools: InlineTool[] = [];
  for (const tool of given) {
    const { dependencies: own } = tool;
    const { language = 'python', script } = tool;
    const place = script === undefined ? file : files.placeOf(script);
    const block = language === 'python' ? await readBlock(tool, place, files.warn) : undefined;
    const dependencies: Dependencies = {};
    for (const kind of KINDS_OF[language]) {
      const accept = (texts: string[] = []): Requirement[] =>
        acceptListed(
          kind,
          texts.map((text) => ({ text, place })),
          files.warn,
        );
      const shared = block ? accept(block) : await listFolder(kind, dirname(script ?? '.'));
      const all = merge(accept(own?.[kind]), shared, place, files.warn);
      if (all.length > 0) dependencies[kind] = all.map(({ text }) => text);
    }
    delete tool.dependencies;
    tools.push(Object.keys(dependencies).length > 0 ? Object.assign(tool, { dependencies }) : tool);
  }
  const shown = [...warnings].slice(0, MAX_WARNINGS);
  const rest = warnings.size - shown.length;
  if (rest > 0) shown.push(`${root}: There are ${rest} more warnings about packages. Mend these to see them.`);
  return { tools, warnings: shown };
}

/** A block that cannot be read still says that the script does not go by the skill's files. */
async function readBlock({ code }: InlineTool, place: string, warn: Warn): Promise<string[] | undefined> {
  return readScriptRequirements(code ?? (await readScript(place)).text).catch((error: unknown) => {
    warn(place, `The PEP 723 block ${(error as Error).message}. Mend it, or its packages are left out.`);
    return [];
  });
}

/** What a folder lists, and those above it up to the skill's own. */
function rememberFolders(files: SkillFiles): (kind: PackageKind, folder: string) => Promise<Requirement[]> {
  const known = new Map<string, Requirement[]>();
  return async function listFolder(kind, folder): Promise<Requirement[]> {
    let all = known.get(`${kind} ${folder}`);
    if (all) return all;
    all = [];
    for (const [name, read] of Object.entries(READERS[kind])) {
      const path = join(folder, name);
      if (files.has(path))
        all = merge(all, acceptListed(kind, await read(path, files), files.warn), files.placeOf(path), files.warn);
    }
    if (folder !== '.') all = merge(all, await listFolder(kind, dirname(folder)), files.placeOf(folder), files.warn);
    known.set(`${kind} ${folder}`, all);
    return all;
  };
}

/** Two lists may pin one package differently, which no installer could meet. One list may, under different markers. */
function merge(near: Requirement[], far: Requirement[], place: string, warn: Warn): Requirement[] {
  const names = new Set(near.map(({ name }) => name));
  const all = new Map([...near, ...far.filter(({ name }) => !names.has(name))].map((each) => [each.text, each]));
  if (all.size > MAX_REQUIREMENTS)
    warn(place, `What is over the limit of ${MAX_REQUIREMENTS} packages is left out. List only what is imported.`);
  return [...all.values()].slice(0, MAX_REQUIREMENTS);
}
