import { posix } from 'node:path';
import { z } from 'zod';
import { isTreePath } from '../../files/paths.js';
import { createScope } from '../../files/scope.js';
import { findSchemaProblem } from '../../tool/schema.js';
import { messageOf } from '../excerpt.js';
import { fields, flag, oneOrMore, text, toNumber } from '../fields.js';
import type { Assertion } from './assertion.js';
import { findKeywordProblem } from './schema-keywords.js';

/** Reports what `findProblem` returns or throws, at one of the object's fields. */
function checkField<T>(field: string, findProblem: (value: T) => string | undefined): z.core.CheckFn<T> {
  return ({ value, issues }) => {
    let message;
    try {
      message = findProblem(value);
    } catch (error) {
      message = messageOf(error);
    }
    if (message) issues.push({ code: 'custom', path: [field], message, input: value });
  };
}

const path = text
  .transform((given) => posix.normalize(given.replaceAll('\\', '/')).replace(/(?<=.)\/$/, ''))
  .refine(isTreePath, 'must be a relative path inside the workspace, such as out/report.md');

const regex = {
  pattern: text.refine(Boolean, 'must not be empty, as that would match anything'),
  flags: z
    .string()
    .regex(/^(?!.*(.).*\1)[imsu]*$/, 'takes the letters i, m, s and u')
    .optional(),
};

const compiles = checkField<{ pattern: string; flags?: string }>('pattern', ({ pattern, flags }) => {
  if (/^\(\?[ims]+\)/.test(pattern)) return 'JavaScript has no inline flags; move the letters to "flags"';
  new RegExp(pattern, flags);
  return undefined;
});

const format = z.preprocess(
  (name) => (typeof name === 'string' ? name.toLowerCase().replace('yml', 'yaml').replace('ndjson', 'jsonl') : name),
  z.enum(['json', 'jsonl', 'yaml', 'csv', 'text'], 'must be json, jsonl, yaml, csv or text'),
);

const kinds = [
  fields({ type: z.literal('exit_code'), equals: z.preprocess(toNumber, z.int().min(0).max(255)) }),
  fields({ type: z.literal('file_exists'), path, exists: flag.optional() }).check(
    // Taken as a name, a glob is always absent. Square brackets are common in names, so they stay.
    checkField('path', ({ path, exists }) =>
      exists === false && /[*?]|\{.*,.*\}/.test(path)
        ? 'is one path, not a glob; name the file, or list what may be written in a side_effect'
        : undefined,
    ),
  ),
  fields({ type: z.literal('file_valid'), path, format }),
  fields({ type: z.literal('file_content_matches'), path, ...regex }).check(compiles),
  fields({ type: z.literal('json_schema'), path: path.optional(), schema: z.custom<object | boolean>() }).check(
    checkField(
      'schema',
      ({ schema }) => findRoundingProblem(schema) ?? findSchemaProblem(schema) ?? findKeywordProblem(schema),
    ),
  ),
  fields({
    type: z.literal('trace'),
    called: oneOrMore(text).optional(),
    not_called: oneOrMore(text).optional(),
  }).check(
    checkField('called', ({ called = [], not_called = [] }) =>
      called.length + not_called.length === 0 ? 'name a tool here or in not_called' : undefined,
    ),
  ),
  fields({ type: z.literal('side_effect'), writes_only: oneOrMore(text.refine(Boolean, 'must not be empty')) }).check(
    checkField('writes_only', ({ writes_only }) => void createScope({ writePaths: writes_only })),
  ),
  fields({ type: z.literal('value'), equals: json('must be given, as JSON; null is for no value') }),
  fields({ type: z.literal('stdout'), ...regex }).check(compiles),
] as const;

export const assertionSchema: z.ZodType<Assertion> = z.discriminatedUnion('type', kinds, {
  error: `must be one of ${kinds.map(({ shape }) => shape.type.value).join(', ')}, as in { type: exit_code, equals: 0 }`,
});

export function json(problem: string): z.ZodType {
  return z.custom(isJson, { error: ({ input }) => findRoundingProblem(input) ?? problem });
}

function findRoundingProblem(value: unknown): string | undefined {
  if (typeof value === 'bigint') return `${String(value)} is beyond 2^53 and would lose digits; put it in quotes`;
  return typeof value === 'object'
    ? Object.values(value ?? {})
        .map(findRoundingProblem)
        .find(Boolean)
    : undefined;
}

/** YAML has `.inf` and `.nan`, which would turn into null on their way to a tool or a worker. */
function isJson(value: unknown): boolean {
  if (typeof value === 'object') return value === null || Object.values(value).every(isJson);
  return typeof value === 'number' ? Number.isFinite(value) : ['string', 'boolean'].includes(typeof value);
}
