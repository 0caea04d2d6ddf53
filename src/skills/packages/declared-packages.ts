import { isRecord } from '../../base/is-record.js';
import type { Dependencies } from '../../index.js';
import type { PackageKind } from '../../tool/dependencies.js';
import type { Manifest } from '../manifest.js';
import type { Language } from '../scripts/languages.js';
import { type Field, quote } from '../sort-fields.js';
import { flatten } from '../spelling.js';
import { acceptListed } from './listing.js';

/** A Bash tool may start either interpreter. */
export const KINDS_OF: Record<Language, PackageKind[]> = {
  python: ['python'],
  javascript: ['node'],
  typescript: ['node'],
  bash: ['python', 'node'],
};

/** Reads a declared tool's `dependencies`. Other programs give the field other shapes, so none of them is an error. */
export function readDeclaredPackages(manifest: Manifest, { value, path }: Field, language: Language): Dependencies {
  const kinds = KINDS_OF[language];
  const warn = (problem: string): void => manifest.warn(path, problem);
  const [only = '', second] = kinds;
  const lists = Array.isArray(value) && !second ? { [only]: value } : (value ?? {});
  const cure = `Write { ${kinds.map((kind) => `${kind}: [...]`).join(', ')} } for a ${language} tool.`;
  const dependencies: Dependencies = {};
  if (!isRecord(lists)) warn(`"dependencies" is left out. ${cure}`);
  for (const [written, list] of Object.entries(isRecord(lists) ? lists : {})) {
    const kind = kinds.find((each) => each === flatten(written));
    if (kind && Array.isArray(list)) {
      const listed = list.map((item) => ({ text: typeof item === 'string' ? item : JSON.stringify(item), place: '' }));
      dependencies[kind] = acceptListed(kind, listed, (_, problem) => warn(problem)).map(({ text }) => text);
    } else {
      warn(`${quote(written)} is left out of "dependencies". ${cure}`);
    }
  }
  return dependencies;
}
