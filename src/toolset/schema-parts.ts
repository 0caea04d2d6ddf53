import { unescape } from 'node:querystring';
import { isRecord } from '../base/is-record.js';

export type JsonSchema = Record<string, unknown>;

const MAX_HOPS = 16;
/** The keywords that hold a schema or a list of them, and those that hold schemas by name. The rest hold data. */
const HOLDERS = new Set(
  `items prefixItems additionalItems unevaluatedItems contains additionalProperties unevaluatedProperties propertyNames
  allOf anyOf oneOf not if then else`.split(/\s+/),
);
const NAMED_HOLDERS = new Set([
  'properties',
  'patternProperties',
  'dependentSchemas',
  'dependencies',
  '$defs',
  'definitions',
]);

/** A copy in which `change` has had each part, from the inside out. A keyword that it leaves undefined goes. */
export function mapSchema(schema: JsonSchema, change: (part: JsonSchema) => JsonSchema): JsonSchema {
  const map = (part: unknown): unknown =>
    Array.isArray(part) ? part.map(map) : isRecord(part) ? mapSchema(part, change) : part;
  const mapKeyword = (key: string, value: unknown): unknown => {
    if (!NAMED_HOLDERS.has(key) || !isRecord(value)) return HOLDERS.has(key) ? map(value) : value;
    return Object.fromEntries(Object.entries(value).map(([name, part]) => [name, map(part)]));
  };
  const changed = change(
    Object.fromEntries(Object.entries(schema).map(([key, value]) => [key, mapKeyword(key, value)])),
  );
  return Object.fromEntries(Object.entries(changed).filter(([, value]) => value !== undefined));
}

/** What a schema stands for, past any references within `root`. One that leads nowhere allows anything. */
export function followReference(schema: unknown, root: JsonSchema): JsonSchema {
  let node = Object(schema) as JsonSchema;
  for (let hops = 0; typeof node.$ref === 'string' && hops < MAX_HOPS; hops++)
    node = Object(findReferred(node.$ref, root)) as JsonSchema;
  return node;
}

export function findReferred(reference: string, root: JsonSchema): unknown {
  if (!/^#(\/|$)/.test(reference)) return undefined;
  const steps = unescape(reference).split('/').slice(1);
  return steps.reduce<unknown>(
    (node, step) => (node as JsonSchema | null | undefined)?.[step.replaceAll('~1', '/').replaceAll('~0', '~')],
    root,
  );
}

export function asArray(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
