import type { InlineTool } from '../index.js';
import { bindFunctions, type HostFunction } from './functions/functions.js';
import { findOfferGrants } from './grants.js';
import { type Offer, refuseCall, runOffered } from './offer.js';
import type { ToolsetSettings } from './options.js';
import { clip } from './report.js';
import { describeInput } from './tool-input.js';

const MAX_DESCRIPTION_BYTES = 4096;

/** `name` is the one that the set has made valid and unique. */
export function offerTool(
  settings: ToolsetSettings,
  name: string,
  given: InlineTool,
  { functions = [], readPaths, skill }: { functions?: HostFunction[]; readPaths?: string[]; skill?: string },
): Offer {
  // A copy, so that what was announced stays true.
  const tool = { ...given, capabilities: { ...given.capabilities } };
  const input = describeInput(tool);
  const fallback = `Runs ${tool.script ? `the script ${tool.script}` : (tool.name ?? 'a tool')}${skill ? ` of the skill ${skill}` : ''}.`;
  return {
    name,
    description: clip(tool.description?.trim() || fallback, MAX_DESCRIPTION_BYTES),
    inputSchema: input.jsonSchema,
    grants: findOfferGrants(settings, functions.length > 0, tool),
    isOfSession: settings.terms.isSession,
    call: async (args, caller) => {
      const { call, error } = input.read(args);
      if (error) return refuseCall(error);
      return runOffered(settings, tool, { ...call, readPaths, functions: bindFunctions(functions, caller) }, caller);
    },
  };
}
