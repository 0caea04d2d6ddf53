import { z } from 'zod';

// The pieces of a suite file's schema. Each takes a value as people type it, where it can mean only one thing.

/** A map that refuses a key it does not know, since a misspelt one would check less than its author meant. */
export function fields<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const error = ({ code }: { code: string }): string | undefined =>
    code === 'unrecognized_keys' ? `is not known here; the keys are ${Object.keys(shape).join(', ')}` : undefined;
  return z.strictObject(shape, { error });
}

export const text = z.string();

export const flag = z.union([z.boolean(), z.stringbool()], 'must be true or false');

export function toNumber(value: unknown): unknown {
  return typeof value === 'string' && /^\s*\d+\s*$/.test(value) ? Number(value) : value;
}

export function oneOrMore<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  const toList = (value: unknown): unknown =>
    value === undefined || value === null || Array.isArray(value) ? value : [value];
  return z.preprocess(toList, z.array(item));
}

const KINDS: Record<string, string> = {
  string: 'text; put it in quotes',
  number: 'a number',
  int: 'a whole number',
  array: 'a list',
  object: 'a map of keys and values',
};

/** Puts zod's issues into the words of someone who writes YAML. */
export function explainIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'too_big') return `must be at most ${issue.maximum}`;
  if (issue.code === 'too_small') return `must be ${issue.inclusive ? 'at least' : 'over'} ${issue.minimum}`;
  if (issue.code !== 'invalid_type') return undefined;
  return issue.input === undefined ? 'is missing' : `must be ${KINDS[issue.expected] ?? issue.expected}`;
}
