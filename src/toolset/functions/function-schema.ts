import { Refusal } from '../../base/errors.js';
import { isRecord } from '../../base/is-record.js';
import type { Schema } from '../../index.js';
import { findJsonSchemaIssues } from '../../tool/json-schema.js';
import { applySchema, findSchemaProblem, isStandard } from '../../tool/schema.js';
import type { JsonSchema } from '../schema-parts.js';
import { warnHost } from '../tell-host.js';
import { toJsonSchema } from '../tool-input.js';
import loadAsSchema from './load-as-schema.cjs';
import { mendSchema } from './mend-schema.js';

/** Returns the input as the schema gives it back, or throws. */
export type InputCheck = (input: unknown) => Promise<unknown>;

/** What the AI SDK's `jsonSchema` and `zodSchema` make. */
interface SdkSchema {
  jsonSchema: JsonSchema | PromiseLike<JsonSchema>;
  validate?: (value: unknown) => Promise<{ success: boolean; value?: unknown; error?: unknown }>;
}

/** Takes any schema that an AI SDK tool can have. Throws for one that could check nothing. */
export function readSchema(given: unknown, place: string): { input?: JsonSchema; check: InputCheck } {
  const schema = unfold(given);
  if (schema === undefined) return { check: (input) => Promise.resolve(input) };
  const plain = isOfSdk(schema) ? schema.jsonSchema : schema;
  const validate = isOfSdk(schema) ? schema.validate : undefined;
  let usable = validate || isPromised(plain) ? undefined : makeUsable(plain, place);
  const check: InputCheck = async (input) => {
    if (!validate) return apply((usable ??= makeUsable(await Promise.resolve(plain), place)), input);
    const { success, value, error } = await validate(input);
    if (success) return value;
    throw error;
  };
  return { input: showSchema(usable ?? schema, 'input'), check };
}

/** Undefined where a schema cannot describe itself, or only later. */
export function showSchema(given: unknown, io: 'input' | 'output'): JsonSchema | undefined {
  let schema = unfold(given);
  if (isZod3(schema)) schema = loadAsSchema()?.(schema) as SdkSchema | undefined;
  const plain = isOfSdk(schema) ? schema.jsonSchema : schema;
  return plain === undefined || isPromised(plain) ? undefined : toJsonSchema(plain, io);
}

function makeUsable(schema: Schema, place: string): Schema {
  const problem = findSchemaProblem(schema);
  if (!problem) return schema;
  const mended = isRecord(schema) ? mendSchema(schema) : undefined;
  if (!mended || findSchemaProblem(mended.schema)) throw new Error(`its schema ${problem}`);
  if (mended.dropped.length > 0)
    warnHost(`${place} ${problem}. Input is checked without the unusable ${mended.dropped.join(', ')}.`);
  return mended.schema;
}

async function apply(schema: Schema, input: unknown): Promise<unknown> {
  // To a JSON Schema, bytes are an object. Spelling out its members could hold the host up for seconds.
  const hideBytes = (_: string, value: unknown): unknown => (value instanceof Uint8Array ? {} : value);
  const validate = (value: unknown): object => {
    const issues = findJsonSchemaIssues(schema, JSON.stringify(value ?? null, hideBytes));
    return issues.length > 0 ? { issues } : { value };
  };
  try {
    return await applySchema(isStandard(schema) ? schema : { '~standard': { validate } }, input, 'input');
  } catch (error) {
    // Its hint speaks of a tool.
    throw error instanceof Refusal ? new Error(error.detail.message) : error;
  }
}

/** The AI SDK takes a function for a schema that is made on first use. ArkType's schemas are functions too. */
function unfold(given: unknown): Schema | SdkSchema | undefined {
  const isLazy = typeof given === 'function' && !isStandard(given);
  return isLazy ? (given as () => SdkSchema)() : (given ?? undefined);
}

function isZod3(schema: unknown): boolean {
  return isStandard(schema) && '_def' in Object(schema) && !('_zod' in Object(schema));
}

function isOfSdk(schema: unknown): schema is SdkSchema {
  return Symbol.for('vercel.ai.schema') in Object(schema);
}

function isPromised(schema: unknown): schema is PromiseLike<JsonSchema> {
  return typeof (schema as Partial<PromiseLike<unknown>>).then === 'function';
}
