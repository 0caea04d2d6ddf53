import { Refusal } from '../tool/errors.js';
import { type InlineTool, languageOf, type LanguageName } from '../tool/inline-tool.js';
import { combineLimits, type Limits } from '../tool/limits.js';
import type { WorkspaceSettings } from '../workspace/workspace.js';
import type { CallSettings } from './options.js';

type Capability = 'writes' | 'network';

/** What one call may do. */
export interface Plan {
  language: LanguageName;
  limits: Limits;
  readPaths: string[];
  /** A capability that the call lacks, with the reason and the cure. */
  withheld: Partial<Record<Capability, { reason: string; hint: string }>>;
}

const NOT_GRANTED = {
  writes: {
    reason: 'the skill context is read-only',
    hint: 'Write scratch files under $TMPDIR, or open the context with writable: true.',
  },
  network: {
    reason: 'the skill context has no network',
    hint: 'Pass the data in as input or as a file, or open the context with network: true.',
  },
};

/** The capability table: the context grants, and the tool can only ask or narrow. Nothing here reads the code. */
export function planCall(tool: InlineTool, grants: WorkspaceSettings, hostLimits: Limits, call: CallSettings): Plan {
  const withheld: Plan['withheld'] = {};
  for (const capability of ['writes', 'network'] as const) {
    const isGranted = capability === 'writes' ? grants.writable : grants.network;
    const asked = tool.capabilities?.[capability];
    const { reason, hint } = NOT_GRANTED[capability];
    if (asked === true && !isGranted) {
      throw new Refusal({
        code: 'denied',
        capability,
        message: `The tool's ${capability} capability is denied: ${reason}.`,
        hint,
      });
    }
    if (!isGranted) withheld[capability] = { reason, hint };
    else if (asked === false) {
      withheld[capability] = {
        reason: `the tool declares capabilities.${capability}: false`,
        hint: hint.replace(/open the context.*/, `declare capabilities.${capability}: true.`),
      };
    }
  }
  return {
    language: languageOf(tool),
    limits: combineLimits(combineLimits(hostLimits, call.limits), tool.limits, Math.min),
    readPaths: [...grants.readPaths, ...call.readPaths],
    withheld,
  };
}
