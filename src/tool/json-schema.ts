import type { Ajv, ErrorObject, ValidateFunction } from 'ajv';
import { interruptAfter } from '../base/interrupt-after.js';
import { MIB } from '../base/limits.js';
import { checkJson } from './json-value.js';
import loadAjv from './load-ajv.cjs';

const MAX_SCHEMA_BYTES = MIB / 4;
const COMPILE_MS = 2000;
const CHECK_MS = 250;
const CHECK_MS_PER_MIB = 100;
const MAX_CACHED = 200;

const compiled = new Map<string, ValidateFunction>();
const metaCheckers = new Map<string, Ajv>();

/** Compiles a schema that a stranger may have written. No loader is set, so a remote `$ref` is only an error. */
export function compileJsonSchema(schema: unknown): ValidateFunction {
  if (typeof schema !== 'boolean' && (typeof schema !== 'object' || schema === null || Array.isArray(schema))) {
    throw new Error('expected a zod schema or a JSON Schema object');
  }
  checkJson(schema, 'value', 'schema');
  const text = JSON.stringify(schema);
  if (text.length > MAX_SCHEMA_BYTES) throw new Error('is over the limit of 256 KiB');
  const validate = compiled.get(text) ?? compile(JSON.parse(text) as Record<string, unknown> | boolean);
  if (compiled.size >= MAX_CACHED) compiled.clear();
  compiled.set(text, validate);
  return validate;
}

export function findJsonSchemaIssues(schema: unknown, json: string): { message: string; path: PropertyKey[] }[] {
  const validate = compileJsonSchema(schema);
  const value: unknown = JSON.parse(json);
  if (runWithin(CHECK_MS + (CHECK_MS_PER_MIB * json.length) / MIB, () => validate(value))) return [];
  const errors = validate.errors ?? [];
  validate.errors = null;
  return errors.slice(0, 1000).map(toIssue);
}

function compile(given: Record<string, unknown> | boolean): ValidateFunction {
  // `$async` would turn the answer into a promise, which is always truthy.
  const schema = typeof given === 'boolean' ? { allOf: [given] } : { ...given, $schema: undefined, $async: undefined };
  const declared = typeof given === 'object' && typeof given.$schema === 'string' ? given.$schema : '';
  const draft = /draft-0\d/.test(declared) || (!declared.includes('2020') && usesTuples(given)) ? '07' : '2020';
  const Compiler = loadAjv(draft);
  const options = { strict: false, logger: false, validateFormats: false } as const;
  const meta = metaCheckers.get(draft) ?? new Compiler(options);
  metaCheckers.set(draft, meta);
  if (!meta.validateSchema(schema)) {
    throw new Error(`is not a valid JSON Schema: ${meta.errorsText(meta.errors?.slice(0, 1), { dataVar: 'schema' })}`);
  }
  // A compiler of its own keeps one schema's `$id` from being seen by another.
  const compiler = new Compiler({ ...options, validateSchema: false, allErrors: true, ownProperties: true });
  try {
    return runWithin(COMPILE_MS, () => compiler.compile(schema));
  } catch (error) {
    const cure = 'missingRef' in (error as object) ? '; a $ref is never fetched, so put its target in $defs' : '';
    throw new Error(`is not a usable JSON Schema: ${(error as Error).message}${cure}`, { cause: error });
  }
}

function usesTuples(schema: unknown): boolean {
  return JSON.stringify(schema).includes('"items":[');
}

function runWithin<T>(limitMs: number, work: () => T): T {
  const timeoutMs = Math.ceil(limitMs);
  return interruptAfter(timeoutMs, `the schema took over ${timeoutMs} ms; simplify its pattern or $ref`, work);
}

function toIssue({ instancePath, message = 'is invalid', params }: ErrorObject): {
  message: string;
  path: PropertyKey[];
} {
  const path: PropertyKey[] = instancePath
    .split('/')
    .slice(1)
    .map((step) => (/^\d+$/.test(step) ? Number(step) : step.replaceAll('~1', '/').replaceAll('~0', '~')));
  const { missingProperty, additionalProperty, allowedValues } = params as Record<string, unknown>;
  if (typeof missingProperty === 'string') return { path: [...path, missingProperty], message: 'is required' };
  if (typeof additionalProperty === 'string') return { path: [...path, additionalProperty], message: 'is not allowed' };
  return { path, message: allowedValues ? `${message} ${JSON.stringify(allowedValues).slice(0, 200)}` : message };
}
