import { isRecord } from '../../base/is-record.js';
import { asArray, followReference, type JsonSchema } from '../schema-parts.js';

const MAX_NODES = 1000;
const MAX_CHARS = 2000;
const MAX_LITERALS = 40;
/** Tried in order, until a type is short enough. */
const CUTS = [
  { depth: 6, width: 200 },
  { depth: 4, width: 200 },
  { depth: 4, width: 40 },
  { depth: 2, width: 200 },
  { depth: 2, width: 40 },
];

/** How one language writes types. */
export interface Notation {
  any: string;
  scalars: Record<string, string>;
  literals(values: unknown[]): string;
  list(item: string): string;
  tuple(items: string[]): string;
  map(value: string): string;
  record(fields: { name: string; type: string; isRequired: boolean }[]): string;
}

export interface Field {
  name: string;
  schema: JsonSchema;
  isRequired: boolean;
}

/** A schema as a type for a model to read. Where that would be long, its deepest parts and its last fields go. */
export function writeType(schema: JsonSchema, root: JsonSchema, notation: Notation): string {
  let text = '';
  for (const { depth, width } of CUTS) {
    let nodes = 0;
    const write = (given: unknown, above: JsonSchema[]): string => {
      const node = followReference(given, root);
      const isAgain = above.includes(node) || (node === root && schema !== root);
      if (isAgain || above.length > depth || ++nodes > MAX_NODES) return notation.any;
      const fields = listFields(node, root);
      if (fields.length > width) fields.splice(width, Infinity, { name: '…', schema: {}, isRequired: true });
      return spell(node, fields, notation, (part) => write(part, [...above, node]));
    };
    if ((text = write(schema, [])).length <= MAX_CHARS) break;
  }
  return text;
}

/** With those of an `allOf`. An object that has some of its own also gets its alternatives', as optional ones. */
export function listFields(schema: JsonSchema, root: JsonSchema): Field[] {
  const follow = (parts: unknown): JsonSchema[] => asArray(parts).map((part) => followReference(part, root));
  const parts = [schema, ...follow(schema.allOf)];
  const required = parts.flatMap((part) => asArray(part.required));
  const binding = parts.flatMap(({ properties }) => Object.keys(Object(properties) as JsonSchema));
  if (parts.some(({ properties }) => properties)) parts.push(...follow(schema.anyOf), ...follow(schema.oneOf));
  const forms = new Map<string, JsonSchema[]>();
  for (const [name, field] of parts.flatMap(({ properties }) => Object.entries(Object(properties) as JsonSchema)))
    forms.set(name, [...(forms.get(name) ?? []), Object(field) as JsonSchema]);
  return [...forms].map(([name, anyOf]) => {
    // The object's own word on a field binds every alternative.
    const isSettled = anyOf.length === 1 || binding.includes(name);
    return { name, schema: (isSettled ? anyOf[0] : undefined) ?? { anyOf }, isRequired: required.includes(name) };
  });
}

function spell(node: JsonSchema, fields: Field[], notation: Notation, write: (part: unknown) => string): string {
  const unite = (types: string[]): string =>
    types.length === 0 || types.includes(notation.any) ? notation.any : [...new Set(types)].join(' | ');
  const values = 'const' in node ? [node.const] : asArray(node.enum);
  if (values.length > 0 && values.every(isScalar))
    return notation.literals(values.length > MAX_LITERALS ? [...values.slice(0, MAX_LITERALS), '…'] : values);
  const branches = asArray(node.anyOf ?? node.oneOf ?? asArray(node.allOf).slice(0, 1));
  if (branches.length > 0 && fields.length === 0 && (node.type ?? 'object') === 'object')
    return unite(branches.map(write));

  const spellType = (type: unknown): string => {
    const places = asArray(node.prefixItems ?? node.items);
    if (type === 'array' && places.length > 0 && ![node.items, node.additionalItems].some(isRecord))
      return notation.tuple(places.map(write));
    if (type === 'array')
      return notation.list(
        unite([node.prefixItems, node.items, node.additionalItems].flat().filter(Boolean).map(write)),
      );
    if (type !== 'object') return notation.scalars[String(type)] ?? notation.any;
    if (fields.length === 0) return notation.map(write(node.additionalProperties));
    return notation.record(fields.map(({ schema, ...field }) => ({ ...field, type: write(schema) })));
  };
  const implied = fields.length > 0 ? 'object' : node.items ? 'array' : undefined;
  return unite([node.type ?? implied].flat().map(spellType));
}

export function isScalar(value: unknown): boolean {
  return value === null || ['string', 'number', 'boolean'].includes(typeof value);
}
