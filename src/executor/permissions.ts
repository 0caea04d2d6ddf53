import { Refusal } from '../base/errors.js';
import { type Advice, advise } from '../base/hints.js';
import type { Limits } from '../base/limits.js';
import { type InlineTool, type LanguageName, languageOf } from '../tool/inline-tool.js';
import { combineLimits } from '../tool/limit-options.js';
import type { ProxyGrant } from '../workspace/grants/network-grant.js';
import type { WorkspaceSettings } from '../workspace/workspace.js';
import type { CallSettings } from './options.js';

type Capability = 'writes' | 'network';

/** What one call may do. */
export interface Permissions {
  language: LanguageName;
  limits: Limits;
  readPaths: string[];
  proxy?: ProxyGrant;
  /** A capability that the call lacks, with the reason and the cure. */
  withheld: Partial<Record<Capability, { reason: string; advice: Advice }>>;
}

const NOT_GRANTED = {
  writes: {
    reason: 'the skill context is read-only',
    tool: 'Write scratch files under $TMPDIR.',
    option: 'writable',
  },
  network: {
    reason: 'the skill context has no network',
    tool: 'Pass the data in as input or as a file.',
    option: 'network',
  },
};

/** To the kernel, a cell with an allow-list has no network. */
const ONLY_BY_PROXY = {
  reason: 'with an allow-list, the only way out is the proxy in $HTTPS_PROXY',
  advice: advise(
    { tool: 'Use an HTTP client that follows the proxy variables (in aiohttp, trust_env=True).', option: 'network' },
    'open the context with network: true',
  ),
};

/** The capability table: the context grants, and the tool can only ask or narrow. Nothing here reads the code. */
export function decidePermissions(
  tool: InlineTool,
  grants: WorkspaceSettings,
  hostLimits: Limits,
  call: Partial<Pick<CallSettings, 'limits' | 'readPaths'>> = {},
): Permissions {
  const withheld: Permissions['withheld'] = {};
  for (const capability of ['writes', 'network'] as const) {
    const isGranted = capability === 'writes' ? grants.writable : grants.network;
    const asked = tool.capabilities?.[capability];
    const { reason, ...remedy } = NOT_GRANTED[capability];
    const grant = `open the context with ${remedy.option}: true`;
    if (asked === true && !isGranted) {
      throw new Refusal({
        code: 'denied',
        capability,
        message: `The tool's ${capability} capability is denied: ${reason}.`,
        ...advise({ option: remedy.option }, grant),
      });
    }
    if (!isGranted) withheld[capability] = { reason, advice: advise(remedy, grant) };
    else if (asked === false) {
      withheld[capability] = {
        reason: `the tool declares capabilities.${capability}: false`,
        advice: advise({ tool: remedy.tool, host: `declare capabilities.${capability}: true` }),
      };
    }
  }
  const proxy = withheld.network ? undefined : grants.proxy;
  if (proxy?.list) withheld.network = ONLY_BY_PROXY;
  return {
    proxy,
    language: languageOf(tool),
    limits: combineLimits(combineLimits(hostLimits, call.limits), tool.limits, Math.min),
    readPaths: [...grants.readPaths, ...(call.readPaths ?? [])],
    withheld,
  };
}
