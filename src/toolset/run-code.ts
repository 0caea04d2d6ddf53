import { z } from 'zod';
import type { InlineTool, ToolError } from '../index.js';
import { LANGUAGE_NAMES } from '../tool/inline-tool.js';
import type { Grants } from './grants.js';
import { refuseArguments, toJsonSchema } from './tool-input.js';

export const RUN_CODE = 'run_code';

// Strict, so that a model cannot add `root`, `limits` or any other field of a tool.
const fields = z.strictObject({
  code: z.string().describe('A whole program.'),
  language: z.enum(LANGUAGE_NAMES).optional().describe('Default: python.'),
});

export const RUN_CODE_SCHEMA = toJsonSchema(fields);

export function describeRunCode({ writes, network }: Grants): string {
  return [
    'Runs Python, JavaScript, TypeScript or Bash in the working directory, and gives back what it prints and the value of a top-level `return`.',
    'Use relative paths. No variable or process lasts from one call to the next.',
    writes
      ? 'Files that it writes are kept if it succeeds, and dropped if it fails.'
      : 'The directory is read-only; $TMPDIR is scratch space for one call.',
    network ? 'It can use the network.' : 'It has no network, so it cannot install packages.',
  ].join(' ');
}

export function readRunCode(given: unknown): { tool?: InlineTool; error?: ToolError } {
  const named = (given ?? {}) as { language?: unknown };
  const parsed = fields.safeParse({ ...named, language: named.language ?? undefined });
  if (parsed.success) return { tool: { name: RUN_CODE, ...parsed.data } };
  return refuseArguments(parsed.error, 'Call it as { "code": "…", "language": "python" }.');
}
