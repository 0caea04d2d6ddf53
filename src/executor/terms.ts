import type { Limits } from '../base/limits.js';
import { isFindable } from '../languages/interpreters.js';
import { LANGUAGES } from '../languages/languages.js';
import type { Dependencies } from '../tool/dependencies.js';
import { LANGUAGE_NAMES, type LanguageName } from '../tool/inline-tool.js';
import { combineLimits } from '../tool/limit-options.js';
import { type HostEntry, spellEndpoint } from '../workspace/grants/hosts.js';
import type { Target } from '../workspace/target.js';
import type { CallSettings, ExecutorSettings } from './options.js';

/** @internal What holds for inline code in one place, as plain data with no secret's value in it. */
export interface Terms {
  isSession: boolean;
  /** Those whose interpreter is there. */
  languages: LanguageName[];
  limits: Limits;
  commit: CallSettings['commit'];
  /** All that may be read besides the system's own files. */
  readPaths: string[];
  writePaths?: string[];
  /** Absent unless there is an allow-list. */
  hosts?: { allow: string[]; deny: string[] };
  secrets: { name: string; hosts: string[] }[];
  packages: Dependencies;
  mayInstall: true | string[];
}

/** @internal `sessionLimits` are given in a session. It starts no process. */
export function readTerms(
  executor: ExecutorSettings,
  { workspace: { settings } }: Target,
  sessionLimits: Limits | undefined,
  call: CallSettings,
): Terms {
  const { proxy, env } = settings;
  const isThere = (name: LanguageName): boolean => {
    const { interpreter } = LANGUAGES[name];
    return isFindable(interpreter, settings.interpreters[interpreter] ?? executor.interpreters[interpreter]);
  };
  return {
    isSession: sessionLimits !== undefined,
    languages: LANGUAGE_NAMES.filter(isThere),
    limits: combineLimits(sessionLimits ?? executor.limits, call.limits),
    commit: call.commit,
    readPaths: [settings.sandboxDir, ...settings.readPaths, ...call.readPaths],
    writePaths: settings.scope.writePaths,
    hosts: proxy?.list && { allow: proxy.list.allow.map(spell), deny: proxy.list.deny.map(spell) },
    secrets: (proxy?.secrets ?? []).map(({ standIn, hosts }) => ({
      name: Object.keys(env).find((name) => env[name] === standIn) ?? '',
      hosts: hosts.map(spell),
    })),
    packages: settings.dependencies,
    mayInstall: settings.install.allow,
  };
}

function spell({ host, port }: HostEntry): string {
  return port === undefined ? host : spellEndpoint({ host, port });
}
