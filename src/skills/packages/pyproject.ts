import { isRecord } from '../../base/is-record.js';
import { namePackage, normalizeName } from '../../tool/dependencies.js';
import { quote } from '../sort-fields.js';
import type { Listed } from './listing.js';
import type { SkillFiles } from './skill-files.js';

/** Reads `dependencies` under `[project]`. Extras and groups are for those who ask for them. */
export async function readPyproject(path: string, files: SkillFiles): Promise<Listed[]> {
  const place = files.placeOf(path);
  const data = await parseToml(path, files);
  const list = pick(data, 'project', 'dependencies');
  if (list === undefined) {
    if (pick(data, 'tool', 'poetry', 'dependencies'))
      files.warn(place, `Poetry's table is not read. List the packages as "dependencies" under [project].`);
    return [];
  }
  if (!Array.isArray(list) || !list.every((each) => typeof each === 'string')) {
    files.warn(place, '"dependencies" must be a list, and is left out. Write it as ["tabulate>=0.9"].');
    return [];
  }
  // The published package of that name may be a stranger's.
  const sources = pick(data, 'tool', 'uv', 'sources');
  const elsewhere = new Set(Object.keys(isRecord(sources) ? sources : {}).map((name) => normalizeName('python', name)));
  return list.flatMap((text) => {
    if (!elsewhere.has(namePackage('python', text.trim()) ?? '')) return { text, place };
    files.warn(place, `${quote(text)} has a source of its own, and is left out. Remove it from [tool.uv.sources].`);
    return [];
  });
}

async function parseToml(path: string, files: SkillFiles): Promise<unknown> {
  const { parse } = await import('smol-toml');
  const text = await files.read(path);
  try {
    return parse(text ?? '');
  } catch (error) {
    const { message, line } = error as Error & { line?: number };
    const cause = message.replace(/^Invalid TOML document: |\n.*/gs, '');
    files.warn(files.placeOf(path, line), `This is not valid TOML (${cause}). Mend it, or its packages are left out.`);
    return undefined;
  }
}

function pick(data: unknown, ...keys: string[]): unknown {
  return keys.reduce((table, key) => (isRecord(table) ? table[key] : undefined), data);
}
