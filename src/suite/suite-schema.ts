import { z } from 'zod';
import { readDuration } from '../skills/settings.js';
import { assertionSchema, json } from './assertions/assertion-schema.js';
import { fields, oneOrMore, text, toNumber } from './fields.js';
import { MAX_REPEATS, MAX_TIMEOUT_MS } from './suite.js';

const name = text.pipe(z.string().trim().min(1, 'must not be empty').max(200, 'must have at most 200 characters'));
const path = text.pipe(z.string().regex(/^[^\0]+$/, 'must be a path'));
const duration = z.preprocess(
  (value) => readDuration(value) ?? NaN,
  z.number('must be a number of seconds, over 0').max(MAX_TIMEOUT_MS, 'must be at most a day'),
);

/** A key with nothing after it is as good as absent. */
function optional<T>(schema: z.ZodType<T>): z.ZodOptional<z.ZodType<T | undefined>> {
  return z.preprocess((value) => value ?? undefined, schema.optional()).optional();
}

/** The part of a case that is read alike from a suite file and from a job. */
export const caseFields = {
  id: name,
  tool: optional(name),
  input: json('must be JSON, which has no .inf or .nan').optional(),
  args: optional(z.array(text.refine((word) => !word.includes('\0'), 'must not hold a NUL character'))),
  stdin: optional(text),
  prompt: optional(text.refine((prompt) => prompt.trim(), 'must not be empty')),
  expect: oneOrMore(assertionSchema).refine((list) => list.length > 0, 'needs at least one assertion'),
};

const caseSchema = fields({
  ...caseFields,
  description: optional(text),
  fixture: optional(path),
  timeout: optional(duration),
}).refine((each) => each.tool ?? each.prompt, 'needs a tool, or a prompt for an agent');

export const suiteSchema = fields({
  name: optional(name),
  description: optional(text),
  skill: path,
  repeats: optional(z.preprocess(toNumber, z.int().min(1).max(MAX_REPEATS))),
  timeout: optional(duration),
  cases: z.array(caseSchema).min(1, 'needs at least one case'),
});

export type SuiteFile = z.output<typeof suiteSchema>;
