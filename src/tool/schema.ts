import { Refusal } from '../base/errors.js';
import { describeIssue } from '../base/parse-options.js';
import { compileJsonSchema, findJsonSchemaIssues } from './json-schema.js';

/** A zod schema (or any other Standard Schema), or a JSON Schema. */
export type Schema = StandardSchema | object | boolean;

/** The part of https://standardschema.dev that is used here. */
export interface StandardSchema<Output = unknown> {
  readonly '~standard': {
    readonly validate: (value: unknown) => Checked<Output> | Promise<Checked<Output>>;
  };
}

type Checked<Output> = { readonly value: Output; readonly issues?: undefined } | { readonly issues: readonly Issue[] };

interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

const MAX_ISSUES_SHOWN = 20;

/** @internal */
export function findSchemaProblem(schema: unknown): string | undefined {
  if (isStandard(schema)) return undefined;
  try {
    compileJsonSchema(schema);
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}

/** @internal Returns the value as the schema gives it back: zod fills in defaults and applies transforms. */
export async function applySchema(schema: Schema, value: unknown, subject: 'input' | 'value'): Promise<unknown> {
  const checked = await check(schema, value);
  if (!checked.issues) return checked.value;
  const shown = checked.issues.slice(0, MAX_ISSUES_SHOWN).map(({ message, path = [] }) => {
    const keys = path.map((step) => (typeof step === 'object' ? step.key : step));
    return describeIssue(subject, { message, path: keys });
  });
  if (checked.issues.length > shown.length) shown.push(`and ${checked.issues.length - shown.length} more`);
  const side = subject === 'input' ? 'input' : 'output';
  throw new Refusal({
    code: `invalid-${side}`,
    message: `Invalid ${side}. ${shown.join('; ')}`,
    hint: `Make the ${subject} match the tool's ${side}Schema.`,
  });
}

async function check(schema: Schema, value: unknown): Promise<Checked<unknown>> {
  try {
    if (isStandard(schema)) return await schema['~standard'].validate(value);
    const issues = findJsonSchemaIssues(schema, JSON.stringify(value ?? null));
    return issues.length > 0 ? { issues } : { value };
  } catch (error) {
    return { issues: [{ message: `could not be checked: ${(error as Error).message}` }] };
  }
}

/** @internal */
export function isStandard(schema: unknown): schema is StandardSchema {
  return typeof (schema as Partial<StandardSchema> | null)?.['~standard']?.validate === 'function';
}
