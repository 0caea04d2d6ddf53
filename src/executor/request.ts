import { unlessCancelled } from '../base/abort.js';
import { Refusal } from '../base/errors.js';
import { CAPS, type Limits } from '../base/limits.js';
import { splitEnvironment } from '../cell/environment.js';
import type { Job } from '../cell/job/job.js';
import { asksForPackages, hasOversizedCode, type InlineTool, validateTool } from '../tool/inline-tool.js';
import { checkJson, refuseSize, toJson } from '../tool/json-value.js';
import { applySchema } from '../tool/schema.js';
import type { Target } from '../workspace/target.js';
import type { CallSettings } from './options.js';
import { listPackages, type PackageList } from './package-list.js';
import { decidePermissions, type Permissions } from './permissions.js';
import { peekAtScript } from './tool-body.js';

/** A call that has passed validation. */
export interface CallRequest {
  tool: InlineTool;
  permissions: Permissions;
  packages: PackageList;
  inputJson: string;
}

/** `tool` comes from `acceptTool`. */
export async function acceptRequest(
  tool: InlineTool,
  target: Target,
  hostLimits: Limits,
  call: CallSettings,
): Promise<CallRequest> {
  const grants = target.workspace.settings;
  const permissions = decidePermissions(tool, grants, hostLimits, call);
  const inputJson = await unlessCancelled(acceptInput(tool, call), call.signal);
  const source = tool.code ?? (await peekAtScript(tool, target, permissions.readPaths));
  return { tool, permissions, packages: await listPackages(tool, source, grants), inputJson };
}

/** The part of a call that goes to a cell which is already up. */
export function toJob({ tool, permissions, inputJson }: CallRequest, body: Job['body'], call: CallSettings): Job {
  const { args, stdin, functions, signal, onOutput, display } = call;
  const { language, limits } = permissions;
  const env = splitEnvironment({}, call.env).withJob;
  const { entry } = tool;
  return { language, body, entry, inputJson, args, stdin, env, limits, functions, signal, onOutput, display };
}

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
  const { dependencies } = given as InlineTool;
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
    dependencies: asksForPackages({ dependencies }) ? structuredClone(dependencies) : dependencies,
  };
}

/** Returns the input as the JSON that the tool gets. */
async function acceptInput({ inputSchema }: InlineTool, { input, stdin }: CallSettings): Promise<string> {
  if (Buffer.byteLength(stdin) > CAPS.inputBytes) throw refuseSize('input', 'stdin');
  if (inputSchema === undefined) return toJson(input, 'input');
  checkJson(input, 'input');
  return toJson(await applySchema(inputSchema, input, 'input'), 'input');
}
