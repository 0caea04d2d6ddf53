import { dirname } from 'node:path';
import { isRecord } from '../../base/is-record.js';
import type { Listed } from './listing.js';
import type { SkillFiles } from './skill-files.js';

/** Reads `dependencies`. Skills keep compilers, types and test runners in `devDependencies`, which no tool needs. */
export async function readPackageJson(path: string, files: SkillFiles): Promise<Listed[]> {
  const place = files.placeOf(path);
  const text = await files.read(path);
  let data: unknown;
  try {
    data = JSON.parse(text ?? '{}');
  } catch (error) {
    files.warn(place, `This is not valid JSON (${(error as Error).message}). Mend it, or its packages are left out.`);
    return [];
  }
  const ranges = isRecord(data) ? (data.dependencies ?? {}) : undefined;
  if (!isRecord(ranges) || !Object.values(ranges).every((range) => typeof range === 'string')) {
    files.warn(place, '"dependencies" must map names to versions, and is left out. Write it as { "zod": "^4" }.');
    return [];
  }
  const shipped = new Set(await files.listShipped(dirname(path)));
  return Object.entries(ranges as Record<string, string>)
    .filter(([name]) => !shipped.has(name))
    .map(([name, range]) => ({ text: range.trim() ? `${name}@${range.trim()}` : name, place }));
}
