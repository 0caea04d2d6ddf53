// One schema that a provider refuses fails every request. The schema that a model sees may therefore allow more than
// the tool's own, which the executor still checks.
import { isRecord } from '../base/is-record.js';
import { assignToolNames, makeToolName } from '../tool/tool-names.js';
import { clip } from './report.js';
import { asArray, findReferred, type JsonSchema, mapSchema } from './schema-parts.js';

const MAX_RULE_BYTES = 1024;
/** Anthropic's rule, for the properties at the top. */
const VALID_KEY = /^[\w.-]{1,64}$/;

/**
 * The same schema in forms that every provider takes. Its references all lead into a `$defs` at the top, so that its
 * parts can be moved; Google's provider follows no others.
 */
export function normalizeSchema(root: JsonSchema): JsonSchema {
  const names = new Map<string, string>();
  const define = (reference: string): string => {
    const wanted = reference === '#' ? 'input' : reference.slice(reference.lastIndexOf('/') + 1);
    if (!names.has(reference)) names.set(reference, assignToolNames([wanted], names.values())[0] ?? '');
    return `#/$defs/${names.get(reference) ?? ''}`;
  };
  const mend = (part: JsonSchema): JsonSchema => {
    const { $ref } = part;
    const isFollowed = typeof $ref === 'string' && findReferred($ref, root) !== undefined;
    return { ...spellEnum(spellItems(part)), $ref: isFollowed ? define($ref) : undefined };
  };
  const withoutHead = { $defs: undefined, definitions: undefined, $id: undefined, $schema: undefined };
  const copy = (schema: unknown): JsonSchema => mapSchema({ ...(schema as JsonSchema), ...withoutHead }, mend);
  const top = copy(root);
  const $defs: JsonSchema = {};
  // Copying one may add more.
  for (const [reference, name] of names) $defs[name] = copy(findReferred(reference, root));
  return { ...(root.$schema !== undefined && { $schema: root.$schema }), ...top, ...(names.size > 0 && { $defs }) };
}

/** Providers take only a plain object at the top. The fields of its alternatives join its own, and the rule is put in words. */
export function flattenTop(root: JsonSchema): JsonSchema {
  const { oneOf, anyOf, allOf, not, enum: choices, const: only, $ref, ...rest } = root;
  const rule = JSON.stringify({ oneOf, anyOf, allOf, not, enum: choices, const: only });
  if (rule === '{}' && $ref === undefined) return root;
  const seen = new Set<unknown>();
  const variants = new Map<string, Map<string, unknown>>();
  /** Notes a part's fields, and returns those that it always requires. */
  const gather = (given: unknown): unknown[] => {
    const part = Object(given) as JsonSchema;
    if (seen.has(part)) return [];
    seen.add(part);
    for (const [name, field] of Object.entries(Object(part.properties) as JsonSchema))
      variants.set(name, (variants.get(name) ?? new Map<string, unknown>()).set(JSON.stringify(field), field));
    const within = (parts: unknown): unknown[][] => (Array.isArray(parts) ? parts.map(gather) : []);
    const shared = [part.oneOf, part.anyOf]
      .map(within)
      .flatMap(([first = [], ...others]) => first.filter((name) => others.every((each) => each.includes(name))));
    const referred = typeof part.$ref === 'string' ? gather(findReferred(part.$ref, root)) : [];
    return [part.required ?? [], within(part.allOf).flat(), shared, referred].flat();
  };
  const required = [...new Set(gather(root))];
  const fields = [...variants].map(([name, forms]) => [
    name,
    forms.size > 1 ? { anyOf: [...forms.values()] } : [...forms.values()][0],
  ]);
  const words = rule === '{}' ? '' : `The input must also match: ${clip(rule, MAX_RULE_BYTES)}`;
  const description = [rest.description, words].filter(Boolean).join(' ');
  return {
    ...rest,
    ...(description && { description }),
    ...(fields.length > 0 && { properties: Object.fromEntries(fields) as JsonSchema }),
    ...(required.length > 0 && { required }),
  };
}

/** Gives oddly named fields plain names. `restore` turns a model's input back. */
export function renameFields(schema: JsonSchema): { schema: JsonSchema; restore: (input: unknown) => unknown } {
  const fields = Object.entries(Object(schema.properties) as JsonSchema);
  const keys = fields.map(([key]) => key);
  const odd = keys.filter((key) => !VALID_KEY.test(key));
  if (odd.length === 0) return { schema, restore: (input) => input };
  const plain = assignToolNames(odd, keys, (key) => makeToolName(key, 'field'));
  const swap = (key: string, from: string[], to: string[]): string => to[from.indexOf(key)] ?? key;
  const properties = fields.map(([key, field]) => {
    const { description } = Object(field) as JsonSchema;
    const words = [`Stands for ${JSON.stringify(key)}.`, description].filter(Boolean).join(' ');
    return odd.includes(key) ? [swap(key, odd, plain), { ...(field as object), description: words }] : [key, field];
  });
  const required = (schema.required as string[] | undefined)?.map((key) => swap(key, odd, plain));
  return {
    schema: { ...schema, properties: Object.fromEntries(properties) as JsonSchema, ...(required && { required }) },
    restore: (input) =>
      isRecord(input)
        ? Object.fromEntries(Object.entries(input).map(([key, value]) => [swap(key, plain, odd), value]))
        : input,
  };
}

/** OpenAI and Google want `items` of every array, and as one schema. */
function spellItems(part: JsonSchema): JsonSchema {
  if (![part.type].flat().includes('array') || isRecord(part.items)) return part;
  const prefixItems = asArray(part.prefixItems ?? part.items);
  if (prefixItems.length === 0) return { ...part, items: {} };
  return {
    ...part,
    prefixItems,
    items: { anyOf: [...prefixItems, ...[part.additionalItems].filter(isRecord)] },
    additionalItems: undefined,
  };
}

/** Google's provider throws for an `enum` of mixed types. */
function spellEnum(part: JsonSchema): JsonSchema {
  const values = asArray(part.enum);
  if (new Set(values.filter((each) => each !== null).map((each) => typeof each)).size < 2) return part;
  return { ...part, type: undefined, enum: undefined, anyOf: values.map((each) => ({ const: each })) };
}
