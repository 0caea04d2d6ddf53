import { findReferred, type JsonSchema, mapSchema } from '../schema-parts.js';

/**
 * A host cannot edit the schemas of someone else's server, and those often have a keyword of another dialect. Returns
 * the schema without such keywords, and their names.
 */
export function mendSchema(root: JsonSchema): { schema: JsonSchema; dropped: string[] } {
  const dropped = new Set<string>();
  const isUsable = ([key, value]: [string, unknown]): boolean => {
    if (key === 'pattern') return isPattern(value);
    if (key === '$ref') return typeof value === 'string' && findReferred(value, root) !== undefined;
    if (key === 'required' || key === 'examples') return Array.isArray(value);
    if (key === 'exclusiveMinimum' || key === 'exclusiveMaximum') return typeof value === 'number';
    return key !== 'id' && (value !== null || key === 'default' || key === 'const');
  };
  const schema = mapSchema(root, (part) =>
    Object.fromEntries(Object.entries(part).filter((entry) => isUsable(entry) || !dropped.add(entry[0]))),
  );
  return { schema, dropped: [...dropped] };
}

function isPattern(value: unknown): boolean {
  try {
    return typeof value === 'string' && new RegExp(value, 'u').unicode;
  } catch {
    return false;
  }
}
