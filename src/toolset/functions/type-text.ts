import { followReference, type JsonSchema } from '../portable-schema.js';

const MAX_DEPTH = 6;
const MAX_NODES = 1000;
const MAX_CHARS = 1200;

/** How one language writes types. */
export interface Notation {
  any: string;
  scalars: Record<string, string>;
  literals(values: unknown[]): string;
  list(item: string): string;
  map(value: string): string;
  record(fields: { name: string; type: string; isRequired: boolean }[]): string;
}

export interface Field {
  name: string;
  schema: JsonSchema;
  isRequired: boolean;
}

/** A schema as a type for a model to read. Where that would be long, its deepest parts become "any". */
export function writeType(schema: JsonSchema, root: JsonSchema, notation: Notation): string {
  for (let depth = MAX_DEPTH; ; depth--) {
    let nodes = 0;
    const write = (given: unknown, above: JsonSchema[]): string => {
      const node = followReference(given, root);
      if (above.includes(node) || (node === root && schema !== root) || above.length >= depth || ++nodes > MAX_NODES)
        return notation.any;
      return spell(node, root, notation, (part) => write(part, [...above, node]));
    };
    const text = write(schema, []);
    if (text.length <= MAX_CHARS || depth <= 2) return text;
  }
}

/** Those of the parts of an `allOf` too. */
export function listFields(schema: JsonSchema, root: JsonSchema): Field[] {
  const parts = [schema, ...asArray(schema.allOf).map((part) => followReference(part, root))];
  const required = parts.flatMap((part) => asArray(part.required));
  const all = new Map(parts.flatMap(({ properties }) => Object.entries(Object(properties) as JsonSchema)));
  return [...all].map(([name, field]) => ({
    name,
    schema: Object(field) as JsonSchema,
    isRequired: required.includes(name),
  }));
}

function spell(node: JsonSchema, root: JsonSchema, notation: Notation, write: (part: unknown) => string): string {
  const unite = (types: string[]): string =>
    types.length === 0 || types.includes(notation.any) ? notation.any : [...new Set(types)].join(' | ');
  const values = 'const' in node ? [node.const] : asArray(node.enum);
  if (values.length > 0 && values.every(isScalar)) return notation.literals(values);
  const fields = listFields(node, root);
  const branches = asArray(node.anyOf ?? node.oneOf ?? asArray(node.allOf).slice(0, 1));
  if (branches.length > 0 && fields.length === 0) return unite(branches.map(write));

  const spellType = (type: unknown): string => {
    if (type === 'array') return notation.list(unite([node.prefixItems, node.items].flat().filter(Boolean).map(write)));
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

function asArray(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
