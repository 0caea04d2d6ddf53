import { findReferred, type JsonSchema, mapSchema } from '../schema-parts.js';

/**
 * A host cannot edit the schemas of someone else's server, and those often have a keyword of another dialect. Returns
 * the schema without such keywords, and their names.
 */
export function mendSchema(root: JsonSchema): { schema: JsonSchema; dropped: string[] } {
  const dropped = new Set<string>();
  const isUsable = ([key, value]: [string, unknown]): boolean => {
    if (key === 'pattern') return isPattern(value);
    if (key === 'patternProperties') return Object.keys(Object(value) as object).every(isPattern);
    if (key === 'enum') return Array.isArray(value) && value.length > 0;
    if (key === 'type') return !/^(any|[A-Z]+)$/.test(String(value));
    if (key === '$ref') return typeof value === 'string' && findReferred(value, root) !== undefined;
    if (key === 'required' || key === 'examples') return Array.isArray(value);
    if (key === 'exclusiveMinimum' || key === 'exclusiveMaximum') return typeof value === 'number';
    return key !== 'id' && (value !== null || key === 'default' || key === 'const');
  };
  const schema = mapSchema(root, (part) => {
    const { nullable, ...rest } = part;
    const kept = Object.fromEntries(Object.entries(rest).filter((entry) => isUsable(entry) || !dropped.add(entry[0])));
    // Without its patterns, a closed object would refuse the keys that match them.
    if (rest.patternProperties && !kept.patternProperties) delete kept.additionalProperties;
    return nullable === true && !kept.$defs && !kept.definitions ? { anyOf: [kept, { type: 'null' }] } : kept;
  });
  return { schema, dropped: [...dropped] };
}

function isPattern(value: unknown): boolean {
  try {
    return typeof value === 'string' && new RegExp(value, 'u').unicode;
  } catch {
    return false;
  }
}
