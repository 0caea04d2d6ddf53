import { basename, extname } from 'node:path';
import { isRecord } from '../base/is-record.js';
import type { Fields, Manifest } from './manifest.js';
import { type Field, quote, sortFields } from './sort-fields.js';
import { findKey, SKILL_KEYS } from './spelling.js';

const KEYS = { name: [], description: [], instructions: [], metadata: [] };
/** From https://agentskills.io/specification. */
const MAX_CHARACTERS = { name: 64, description: 1024, compatibility: 500 };

export interface Identity {
  name: string;
  description: string;
  instructions: string;
  metadata: Fields;
}

/** Reads what a skill says about itself, and warns where a `SKILL.md` breaks the Agent Skills specification. */
export function readIdentity(manifest: Manifest, folderName: string | undefined): Identity {
  const { known, others } = sortFields(manifest, [], manifest.fields, KEYS);
  const rest = others.filter(
    ({ written, value }) => !findKey(written, SKILL_KEYS)?.isExact || isFeatureList(written, value),
  );
  const nested = known.metadata?.value ?? {};
  const identity = {
    name: readText(manifest, known.name) || (folderName ?? basename(manifest.file, extname(manifest.file))),
    description: readText(manifest, known.description),
    instructions: [readText(manifest, known.instructions), manifest.body].filter(Boolean).join('\n\n'),
    metadata: {
      ...Object.fromEntries(rest.map(({ written, value }) => [written, value])),
      ...(isRecord(nested) ? nested : { metadata: nested }),
    },
  };
  if (!isRecord(nested)) manifest.warn(['metadata'], 'The metadata should be a mapping of names to text.');
  if (!readText(manifest, known.name))
    manifest.warn([], `The name is missing, so "${identity.name}" is used. Add one.`);
  if (!identity.description) manifest.warn([], 'The description is missing. Add one: a model picks a skill by it.');
  if (manifest.body !== undefined) checkSpecification(manifest, identity, folderName);
  return identity;
}

/** Some skills list what they are good at under `capabilities`. That is theirs to say, if no word of it is ours. */
export function isFeatureList(written: string, value: unknown): boolean {
  const isOurs = (item: unknown): boolean =>
    typeof item !== 'string' || item.split(',').some((word) => findKey(word, { writes: [], network: [] }));
  return /^capabilities$/i.test(written) && Array.isArray(value) && value.length > 0 && !value.some(isOurs);
}

function readText(manifest: Manifest, field: Field | undefined): string {
  const { value = null, path = [] } = field ?? {};
  if (value === null) return '';
  if (typeof value !== 'object') return flattenText(value).trim();
  const name = String(path.at(-1));
  // `description: [TODO: say what it does]` is valid YAML, but no text.
  if (/^description$/i.test(name)) {
    manifest.warn(path, 'The description is not valid as text, and was read as such. Put it in quotes.');
    return flattenText(value);
  }
  throw manifest.refuse(path, `"${name}" must be text, not ${quote(value)}.`);
}

function flattenText(value: unknown): string {
  if (Array.isArray(value)) return value.map(flattenText).join(', ');
  if (!isRecord(value)) return String(value);
  return Object.entries(value)
    .map(([key, each]) => (each === null ? key : `${key}: ${flattenText(each)}`))
    .join(' ');
}

function checkSpecification(manifest: Manifest, { name, description, metadata }: Identity, folderName?: string): void {
  const texts: Fields = { name, description, compatibility: metadata.compatibility };
  for (const [key, max] of Object.entries(MAX_CHARACTERS)) {
    const length = typeof texts[key] === 'string' ? [...texts[key]].length : 0;
    if (length > max)
      manifest.warn([key], `The ${key} has ${length} characters; the specification allows ${max}. Shorten it.`);
  }
  if (name !== name.toLowerCase() || !/^[\p{L}\p{N}]+(-[\p{L}\p{N}]+)*$/u.test(name.normalize())) {
    manifest.warn(
      ['name'],
      `The name ${quote(name)} should be lowercase letters and digits, with single hyphens between.`,
    );
  } else if (folderName !== undefined && name.normalize() !== folderName.normalize()) {
    manifest.warn(
      ['name'],
      `The name ${quote(name)} should match its folder, ${quote(folderName)}. Rename one of them.`,
    );
  }
}
