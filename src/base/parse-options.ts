import { resolve } from 'node:path';
import { z } from 'zod';
import { InlineToolError } from './errors.js';

/** Parses what the host passed, and throws one error that names every wrong field. */
export function parseOptions<T>(schema: z.ZodType<T>, options: unknown, owner: string): T {
  const parsed = schema.safeParse(options === undefined ? {} : options);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map((issue) => describeIssue('options', issue));
  throw new InlineToolError('invalid-option', `Invalid options for ${owner}. ${problems.join('; ')}`);
}

export function describeIssue(subject: string, issue: { path?: readonly PropertyKey[]; message: string }): string {
  return `${formatPath(subject, issue.path ?? [])}: ${issue.message}`;
}

/** Spells a path as JavaScript would: `input.rows[2]["first name"]`. */
export function formatPath(subject: string, path: readonly PropertyKey[]): string {
  return path.reduce<string>((text, key) => {
    if (typeof key === 'number') return `${text}[${key}]`;
    const name = String(key).slice(0, 100);
    if (!/^[A-Za-z_$][\w$]*$/.test(name)) return `${text}[${JSON.stringify(name)}]`;
    return text ? `${text}.${name}` : name;
  }, subject);
}

/** Text that is handed to the kernel, which ends a string at its first NUL. */
export const systemText = z.string().refine((text) => !text.includes('\0'), 'must not hold a NUL character');

export const pathText = systemText.min(1, 'must not be empty');

export const envSchema = z.record(
  z.string().regex(/^[^=\0]+$/),
  systemText.refine((text) => Buffer.byteLength(text) < 120_000, 'must be under 120,000 bytes; pass more as input'),
);

export const readPathsSchema = z.array(pathText.transform((path) => resolve(path))).default([]);

export const callable = <T>(): z.ZodType<T> =>
  z.custom<T>((value) => typeof value === 'function', 'must be a function');
