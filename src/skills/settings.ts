import { isRecord } from '../base/is-record.js';
import type { InlineTool, Limits } from '../index.js';
import type { Manifest } from './manifest.js';
import { type Field, quote, refuseMisspelt, sortFields } from './sort-fields.js';
import { CAPABILITY_KEYS, findKey, LIMIT_KEYS } from './spelling.js';

export type Settings = Pick<InlineTool, 'capabilities' | 'limits'>;

type Capabilities = NonNullable<InlineTool['capabilities']>;
type SettingFields = Partial<Record<'writes' | 'network' | 'capabilities' | 'timeout' | 'limits' | 'root', Field>>;

const MAX_TIMEOUT_MS = 2 ** 31 - 1;

/**
 * Reads what a skill or a tool says it may do, on top of what it inherits. A file only ever asks: the context grants
 * capabilities, the executor takes the lower of two limits, and `root` is always the loader's.
 */
export function readSettings(manifest: Manifest, fields: SettingFields, inherited: Settings = {}): Settings {
  if (fields.root)
    manifest.warn(fields.root.path, `"root" is ignored: it is always the skill's own folder. Remove it.`);
  const capabilities = { ...inherited.capabilities, ...readCapabilities(manifest, fields) };
  const limits = { ...inherited.limits, ...readLimits(manifest, fields) };
  return {
    ...(Object.keys(capabilities).length > 0 && { capabilities }),
    ...(Object.keys(limits).length > 0 && { limits }),
  };
}

function readCapabilities(manifest: Manifest, fields: SettingFields): Capabilities {
  const capabilities: Capabilities = {};
  const direct = (['writes', 'network'] as const).flatMap((name) => (fields[name] ? [{ name, ...fields[name] }] : []));
  for (const { name, value, path } of [...direct, ...listGrouped(manifest, fields.capabilities)]) {
    const answer = readBoolean(value);
    if (answer === undefined) throw manifest.refuse(path, `"${name}" must be true or false, not ${quote(value)}.`);
    if (capabilities[name] === !answer)
      throw manifest.refuse(path, `"${name}" is given as both true and false. Keep one.`);
    capabilities[name] = answer;
  }
  return capabilities;
}

/** `{ writes: true }`, `[writes, network]` and `writes` all occur. */
function listGrouped(manifest: Manifest, group: Field | undefined): (Field & { name: keyof Capabilities })[] {
  if (group === undefined || group.value === null) return [];
  const { value, path } = group;
  const items = Array.isArray(value)
    ? value.map((item: unknown, index) => ({ item, at: [...path, index] }))
    : [{ item: value, at: path }];
  return items.flatMap(({ item, at }) => {
    const entries = isRecord(item)
      ? Object.entries(item)
      : String(item)
          .split(',')
          .map((word) => [word, true] as const);
    return entries.map(([written, answer]) => {
      const found = findKey(written, CAPABILITY_KEYS);
      if (found?.isExact) return { name: found.key, value: answer, path: [...at, written] };
      const cure = found ? `Did you mean "${found.key}"?` : 'There are "writes" and "network".';
      throw manifest.refuse([...at, written], `Unknown capability ${quote(written)}. ${cure}`);
    });
  });
}

/** YAML 1.1, which Python reads, has all of these. */
function readBoolean(value: unknown): boolean | undefined {
  const word = typeof value === 'string' ? value.trim() : JSON.stringify(value);
  if (/^(true|yes|y|on|1)$/i.test(word)) return true;
  return /^(false|no|n|off|0)$/i.test(word) ? false : undefined;
}

function readLimits(manifest: Manifest, { limits: group, timeout }: SettingFields): Partial<Limits> {
  const limits: Partial<Limits> = {};
  if (group && group.value !== null) {
    const list = Object.keys(LIMIT_KEYS).join(', ');
    if (!isRecord(group.value)) throw manifest.refuse(group.path, `"limits" must be a mapping with any of ${list}.`);
    const { known, others } = sortFields(manifest, group.path, group.value, LIMIT_KEYS);
    for (const { written, meant, path } of others) {
      throw meant
        ? refuseMisspelt(manifest, path, meant)
        : manifest.refuse(path, `Unknown limit "${written}". There are ${list}.`);
    }
    for (const [name, { value, path }] of Object.entries(known)) {
      const number = typeof value === 'string' && /^\d[\d_]*$/.test(value) ? Number(value.replaceAll('_', '')) : value;
      if (!Number.isSafeInteger(number) || Number(number) < (name === 'maxWriteBytes' ? 0 : 1)) {
        throw manifest.refuse(path, `"${name}" must be a whole number above zero, not ${quote(value)}.`);
      }
      limits[name as keyof Limits] = Number(number);
    }
  }
  if (timeout && timeout.value !== null) {
    if (limits.timeoutMs)
      throw manifest.refuse(timeout.path, '"timeout" and "limits.timeoutMs" are the same limit. Keep one.');
    const timeoutMs = readDuration(timeout.value);
    if (!timeoutMs)
      throw manifest.refuse(
        timeout.path,
        `"timeout" must be a number of seconds above zero, not ${quote(timeout.value)}.`,
      );
    limits.timeoutMs = timeoutMs;
  }
  if (limits.timeoutMs) limits.timeoutMs = Math.min(limits.timeoutMs, MAX_TIMEOUT_MS);
  return limits;
}

/** Seconds, unless a unit follows: `1.5`, `30s`, `500ms`, `2 min`. Returns milliseconds. */
export function readDuration(value: unknown): number | undefined {
  if (typeof value === 'number') return value > 0 ? Math.max(1, Math.round(value * 1000)) : undefined;
  const match =
    typeof value === 'string' &&
    /^(\d+(?:\.\d*)?|\.\d+) ?(?:(ms)|(m|min|minutes?)|s|secs?|seconds?)?$/i.exec(value.trim());
  return match ? readDuration(Number(match[1]) * (match[2] ? 0.001 : match[3] ? 60 : 1)) : undefined;
}
