import { z } from 'zod';
import type { CallOptions, InlineTool, Schema, ToolError } from '../index.js';
import { flattenTop, normalizeSchema, renameFields } from './portable-schema.js';
import type { JsonSchema } from './schema-parts.js';

/** A model's arguments as options of `execute`, or why they are none. */
export type ReadArguments =
  { call: Pick<CallOptions, 'input' | 'args' | 'stdin'>; error?: undefined } | { call?: undefined; error: ToolError };

/** How a model calls a tool. */
export interface ToolInput {
  /** Always of an object, since neither providers nor MCP take anything else. */
  jsonSchema: JsonSchema;
  /** Leaves a tool's own schema to the executor, which checks it once and within a time limit. */
  read(given: unknown): ReadArguments;
}

/** A script takes `args` and `stdin`, unless it has a schema or an entry. Any other tool takes its input. */
export function describeInput(tool: InlineTool): ToolInput {
  const input = describeForm(tool);
  return { ...input, read: (given) => refuseRounded(given) ?? input.read(given) };
}

/** A model's JSON was parsed before it came here. An integer that is this long has most likely lost digits in that. */
function refuseRounded(given: unknown): { error: ToolError } | undefined {
  const values = new Set([given]);
  for (const value of values) {
    if (typeof value === 'object') for (const inner of Object.values(value ?? {})) values.add(inner);
    else if (
      typeof value === 'number' &&
      Math.abs(value) >= 2 ** 53 &&
      /^-?\d{15,20}[1-9]0{0,5}$/.test(String(value))
    ) {
      const message = `Invalid input. An integer beyond 2^53 has lost digits (it arrived as ${value}).`;
      return { error: { code: 'invalid-input', message, hint: 'Pass it as a string.' } };
    }
  }
  return undefined;
}

export function takesArguments({ script, inputSchema, entry }: InlineTool): boolean {
  return script !== undefined && inputSchema === undefined && entry === undefined;
}

function describeForm(tool: InlineTool): ToolInput {
  if (takesArguments(tool)) {
    return { jsonSchema: toJsonSchema(scriptArguments), read: readScriptArguments };
  }
  const whole = normalizeSchema(toJsonSchema(tool.inputSchema ?? true));
  if (describesObject(whole)) {
    const { schema, restore } = renameFields(flattenTop(whole));
    // Some providers refuse an object without `properties`.
    const open = schema.properties === undefined ? { properties: {}, additionalProperties: true } : {};
    return {
      jsonSchema: { ...open, ...schema, type: 'object' },
      read: (given) => ({ call: { input: restore(given ?? {}) } }),
    };
  }
  const input = { ...whole };
  delete input.$schema;
  delete input.$defs;
  return {
    jsonSchema: {
      type: 'object',
      properties: { input },
      required: ['input'],
      ...(whole.$defs !== undefined && { $defs: whole.$defs }),
    },
    read: (given) => ({ call: { input: (given as { input?: unknown } | null | undefined)?.input } }),
  };
}

/** Models write null or "" for a field that they leave out. */
export function dropBlanks(given: unknown, ...keys: string[]): object {
  const isBlank = ([key, value]: [string, unknown]): boolean => keys.includes(key) && (value === null || value === '');
  return Object.fromEntries(Object.entries(Object(given) as object).filter((entry) => !isBlank(entry)));
}

export function toJsonSchema(schema: Schema, io: Side = 'input'): JsonSchema {
  if (typeof schema === 'boolean') return schema ? {} : { not: {} };
  const { $schema, ...rest } = convert(schema, io);
  // Only an older draft needs saying: it reads some keywords differently.
  return typeof $schema === 'string' && !$schema.includes('2020-12') ? { $schema, ...rest } : rest;
}

export function refuseArguments({ issues }: z.ZodError, hint: string): { error: ToolError } {
  const problems = issues.slice(0, 10).map(({ path, message }) => `${path.join('.') || 'input'}: ${message}`);
  return { error: { code: 'invalid-input', message: `Invalid input. ${problems.join('; ')}`, hint } };
}

const scriptArguments = z.strictObject({
  args: z
    .array(z.string().refine((text) => !text.includes('\0'), 'must not hold a NUL character'))
    .optional()
    .describe(
      'Command-line arguments, one item each. No shell reads them. Paths are relative to the working directory.',
    ),
  stdin: z.string().optional().describe('Text for standard input.'),
});

function readScriptArguments(given: unknown): ReadArguments {
  // Models write null for a field that they leave out, and numbers without quotes.
  const { args, stdin, ...rest } = (typeof given === 'object' ? (given ?? {}) : { given }) as Record<string, unknown>;
  const spelt = Array.isArray(args)
    ? args.map((each: unknown) => (typeof each === 'number' ? String(each) : each))
    : args;
  const parsed = scriptArguments.safeParse({ ...rest, args: spelt ?? undefined, stdin: stdin ?? undefined });
  if (parsed.success) return { call: parsed.data };
  return refuseArguments(
    parsed.error,
    'This tool is a script. Call it as { "args": ["…"], "stdin": "…" }; both are optional.',
  );
}

type Side = 'input' | 'output';

interface Convertible {
  '~standard'?: { jsonSchema?: Record<Side, (options: object) => JsonSchema> };
}

function convert(schema: object, io: Side): JsonSchema {
  if ('_zod' in schema) return z.toJSONSchema(schema as z.ZodType, { io, unrepresentable: 'any' });
  const standard = (schema as Convertible)['~standard'];
  // A Standard Schema that cannot describe itself still checks the input; the model learns from its messages.
  return standard ? (standard.jsonSchema?.[io]({ target: 'draft-2020-12' }) ?? {}) : (schema as JsonSchema);
}

export function describesObject(schema: JsonSchema): boolean {
  if (schema.type !== undefined) return schema.type === 'object';
  return (
    'properties' in schema ||
    !['anyOf', 'oneOf', 'allOf', '$ref', 'enum', 'const', 'items'].some((key) => key in schema)
  );
}
