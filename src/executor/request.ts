import { Refusal } from '../tool/errors.js';
import { hasOversizedCode, type InlineTool, validateTool } from '../tool/inline-tool.js';
import { checkJson, refuseSize, toJson } from '../tool/json-value.js';
import { CAPS } from '../tool/limits.js';
import { applySchema } from '../tool/schema.js';
import type { CallSettings } from './options.js';

/** Returns a valid tool as it is now, since the call may wait in a queue while its caller goes on. */
export function acceptTool(given: unknown): InlineTool {
  const problems = validateTool(given);
  if (problems.length > 0) {
    const message = `Invalid tool. ${problems.join('; ')}`;
    throw new Refusal(
      hasOversizedCode(given) ? { code: 'limit', limit: 'codeBytes', message } : { code: 'invalid-tool', message },
    );
  }
  const { language, code, script, root, entry, inputSchema, outputSchema, capabilities, limits } = given as InlineTool;
  return {
    language,
    code,
    script,
    root,
    entry,
    inputSchema,
    outputSchema,
    capabilities: { ...capabilities },
    limits: { ...limits },
  };
}

/** Returns the input as the JSON that the tool gets. */
export async function acceptInput({ inputSchema }: InlineTool, { input, stdin }: CallSettings): Promise<string> {
  if (Buffer.byteLength(stdin) > CAPS.inputBytes) throw refuseSize('input', 'stdin');
  if (inputSchema === undefined) return toJson(input, 'input');
  checkJson(input, 'input');
  return toJson(await applySchema(inputSchema, input, 'input'), 'input');
}
