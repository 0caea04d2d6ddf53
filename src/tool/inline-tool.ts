import { extname, isAbsolute, relative, resolve } from 'node:path';
import { z } from 'zod';
import { CAPS, formatBytes, type Limits } from '../base/limits.js';
import { describeIssue, pathText } from '../base/parse-options.js';
import { cleanSource } from './clean-source.js';
import { type Dependencies, dependenciesSchema, PACKAGE_KINDS } from './dependencies.js';
import { limitsSchema } from './limit-options.js';
import { findSchemaProblem, type Schema } from './schema.js';

export type LanguageName = 'python' | 'javascript' | 'typescript' | 'bash';

const EXTENSIONS: Record<LanguageName, string[]> = {
  python: ['.py'],
  javascript: ['.js', '.mjs', '.cjs'],
  typescript: ['.ts', '.mts', '.cts'],
  bash: ['.sh', '.bash'],
};

/** @internal */
export const LANGUAGE_NAMES = Object.keys(EXTENSIONS) as LanguageName[];

/** A tool is plain data, and may come from someone the host does not trust. */
export interface InlineTool {
  /** Default: `"inline_tool"`. */
  name?: string;
  description?: string;
  /** Only `"custom"` is supported. */
  source?: string;
  /** Default: from the script's extension, else `"python"`. */
  language?: LanguageName;
  /** Give one of `code` and `script`. */
  code?: string;
  /** A file inside `root`, run as a program. */
  script?: string;
  /** The skill's folder (`$SKILL_DIR`). The call is `denied` unless the context can read it. */
  root?: string;
  /** A function to call with the input; `"default"` for a default export. */
  entry?: string;
  inputSchema?: Schema;
  /** Checks, and types, the result's `value`. */
  outputSchema?: Schema;
  /** Asks for, or gives up, what the context grants. */
  capabilities?: { writes?: boolean; network?: boolean };
  /** Can only lower the host's limits. */
  limits?: Partial<Limits>;
  /** Packages that it asks for, besides those of a PEP 723 block in its code. The context's `install` grants them. */
  dependencies?: Dependencies;
}

/** Returns every problem with a tool, each naming its field. Starts no process and reads no file. */
export function validateTool(tool: unknown): string[] {
  if (typeof tool !== 'object' || tool === null || Array.isArray(tool)) {
    const found = tool === null ? 'null' : Array.isArray(tool) ? 'an array' : typeof tool;
    return [`tool: expected an object with non-empty code or a script, received ${found}`];
  }
  const shape = fields.safeParse(tool).error?.issues.map((issue) => describeIssue('', issue)) ?? [];
  return [...shape, ...findBodyProblems(tool), ...findSchemaProblems(tool), ...findDependencyProblems(tool)];
}

/** @internal */
export function nameOf(tool: unknown): string {
  try {
    const { name } = tool as InlineTool;
    return typeof name === 'string' && name ? name.slice(0, 256) : 'inline_tool';
  } catch {
    return 'inline_tool';
  }
}

/** @internal */
export function languageOf(tool: InlineTool): LanguageName {
  const extension = extname(tool.script ?? '').toLowerCase();
  return tool.language ?? LANGUAGE_NAMES.find((name) => EXTENSIONS[name].includes(extension)) ?? 'python';
}

/** @internal */
export function hasOversizedCode(tool: unknown): boolean {
  const code = (tool as InlineTool | null | undefined)?.code;
  return typeof code === 'string' && Buffer.byteLength(code) > CAPS.codeBytes;
}

/** @internal Whether its `dependencies` are ours, and not a field of the host's own that has the same name. */
export function asksForPackages({ dependencies }: { dependencies?: unknown }): boolean {
  if (typeof dependencies !== 'object' || dependencies === null) return false;
  const lists = Object.values(dependencies).filter((list) => list !== undefined);
  const ours = PACKAGE_KINDS.filter((kind) => Array.isArray((dependencies as Dependencies)[kind]));
  return ours.length > 0 && ours.length === lists.length;
}

// Unknown fields pass, so that a host can hang its own on a tool. Unknown capabilities and limits do not: a
// misspelt one would leave the tool with more than its author meant it to have.
const fields = z
  .object({
    name: z.string().min(1, 'must not be empty').max(256),
    description: z.string(),
    source: z.literal('custom', { error: 'Unsupported source; use "custom" or leave it out' }),
    language: z.enum(LANGUAGE_NAMES, {
      error: 'Unsupported language; use "python", "javascript", "typescript" or "bash"',
    }),
    code: z.string(),
    script: pathText,
    root: pathText,
    entry: z.string().regex(/^[\p{ID_Start}_$][\p{ID_Continue}$]*$/u, 'must be the name of a function'),
    capabilities: z.strictObject({ writes: z.boolean(), network: z.boolean() }).partial(),
    limits: limitsSchema,
  })
  .partial();

function* findBodyProblems(tool: Partial<Record<keyof InlineTool, unknown>>): Generator<string> {
  const { code, script, root } = tool;
  if (hasOversizedCode(tool)) {
    yield `code: is over the limit of ${formatBytes(CAPS.codeBytes)} (codeBytes); pass data as input or in files`;
  } else if (script === undefined && (typeof code !== 'string' || !cleanSource(code).trim())) {
    yield 'code: a tool needs non-empty code, or a script';
  }
  if (code !== undefined && script !== undefined) yield 'script: give code or script, not both';
  if (script !== undefined && root === undefined) yield 'root: a script needs the folder that holds it';
  if (typeof script === 'string' && typeof root === 'string') {
    const within = relative(root, resolve(root, script));
    if (within.split('/')[0] === '..' || isAbsolute(within)) yield 'script: must be a file inside root';
  }
  const guessed = typeof script === 'string' ? languageOf({ script }) : undefined;
  if (tool.entry !== undefined && (tool.language ?? guessed) === 'bash') {
    yield 'entry: a Bash tool has no entry function; call it from the code';
  }
}

function* findSchemaProblems(tool: Partial<Record<keyof InlineTool, unknown>>): Generator<string> {
  for (const field of ['inputSchema', 'outputSchema'] as const) {
    const problem = tool[field] === undefined ? undefined : findSchemaProblem(tool[field]);
    if (problem) yield `${field}: ${problem}`;
  }
}

function findDependencyProblems(tool: { dependencies?: unknown }): string[] {
  const issues = asksForPackages(tool) ? dependenciesSchema.safeParse(tool.dependencies).error?.issues : [];
  return (issues ?? []).map((issue) => describeIssue('dependencies', issue));
}
