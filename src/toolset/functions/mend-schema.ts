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
  const schema = mapSchema(root, (given) => {
    const part = Object.fromEntries(Object.entries(given).filter((entry) => isUsable(entry) || !dropped.add(entry[0])));
    const patterns = Object.entries(Object(part.patternProperties) as JsonSchema);
    const usable = patterns.filter(([pattern]) => isPattern(pattern));
    if (usable.length < patterns.length) {
      // A closed object would refuse the keys that match the others.
      dropped.add('patternProperties').add('additionalProperties');
      Object.assign(part, { patternProperties: Object.fromEntries(usable), additionalProperties: undefined });
    }
    return translate(part);
  });
  return { schema, dropped: [...dropped] };
}

/** What OpenAPI and Google spell otherwise. No check is lost by it. */
function translate(given: JsonSchema): JsonSchema {
  const part = { ...given };
  if (typeof part.type === 'string') part.type = part.type === 'any' ? undefined : part.type.toLowerCase();
  if (Array.isArray(part.enum) && part.enum.length === 0) return { ...part, enum: undefined, not: {} };
  if (part.nullable === undefined || part.type !== undefined) return part;
  const { nullable, $defs, definitions, ...rest } = part;
  return { $defs, definitions, ...(nullable === true ? { anyOf: [rest, { type: 'null' }] } : rest) };
}

function isPattern(value: unknown): boolean {
  try {
    return typeof value === 'string' && new RegExp(value, 'u').unicode;
  } catch {
    return false;
  }
}
