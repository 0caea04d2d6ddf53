import { resolve } from 'node:path';
import { z } from 'zod';
import { pathText } from '../base/parse-options.js';

/** A path, or a name to look up on PATH, for each language's interpreter. */
export interface Interpreters {
  python?: string;
  node?: string;
  bash?: string;
}

/** @internal */
export type InterpreterName = keyof Interpreters;

/** A bare name is looked up on PATH; a path is fixed now, since the host may change its working directory. */
const program = pathText.transform((path) => (path.includes('/') ? resolve(path) : path)).optional();

/** @internal */
export const interpretersSchema = z.strictObject({
  python: program,
  node: program,
  bash: program,
} satisfies Record<InterpreterName, unknown>);

/** @internal */
export const INTERPRETER_NAMES = interpretersSchema.keyof().options;
