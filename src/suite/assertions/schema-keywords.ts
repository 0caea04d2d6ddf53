import { quote } from '../excerpt.js';

const toSet = (words: string): Set<string> => new Set(words.split(/\s+/));

// The keywords of drafts 7 to 2020-12, by what they hold, with OpenAPI's `nullable` and `example`.
const HOLD_SCHEMAS = toSet(`allOf anyOf oneOf not if then else items prefixItems additionalItems unevaluatedItems
  contains additionalProperties unevaluatedProperties propertyNames contentSchema`);
const HOLD_NAMED_SCHEMAS = toSet('properties patternProperties dependentSchemas dependencies $defs definitions');
const HOLD_DATA = toSet(`$schema $id $ref $anchor $dynamicRef $dynamicAnchor $recursiveRef $recursiveAnchor $vocabulary
  $comment type enum const multipleOf minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength pattern
  minItems maxItems uniqueItems minContains maxContains minProperties maxProperties required dependentRequired format
  contentEncoding contentMediaType title description default deprecated readOnly writeOnly examples nullable example`);

/** JSON Schema skips a keyword that it does not know, so a misspelt one would let anything pass. */
export function findKeywordProblem(schema: unknown): string | undefined {
  const [unknown] = listUnknownKeywords(schema);
  if (unknown === undefined) return undefined;
  return `${quote(unknown)} is no keyword of JSON Schema; check its spelling, or start a key of your own with "x-"`;
}

function listUnknownKeywords(schema: unknown): string[] {
  if (Array.isArray(schema)) return schema.flatMap(listUnknownKeywords);
  if (typeof schema !== 'object' || schema === null) return [];
  return Object.entries(schema as Record<string, unknown>).flatMap(([key, value]) => {
    if (HOLD_SCHEMAS.has(key)) return listUnknownKeywords(value);
    if (HOLD_NAMED_SCHEMAS.has(key)) return listUnknownKeywords(Object.values(value ?? {}));
    return HOLD_DATA.has(key) || key.startsWith('x-') ? [] : [key];
  });
}
