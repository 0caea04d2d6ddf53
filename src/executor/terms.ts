import type { Limits } from '../base/limits.js';
import { isFindable } from '../languages/interpreters.js';
import { LANGUAGES } from '../languages/languages.js';
import type { Dependencies } from '../tool/dependencies.js';
import { LANGUAGE_NAMES, type LanguageName } from '../tool/inline-tool.js';
import { combineLimits } from '../tool/limit-options.js';
import { type HostEntry, spellEndpoint } from '../workspace/grants/hosts.js';
import { readFrom, type Target } from '../workspace/target.js';
import type { CallSettings, ExecutorSettings } from './options.js';

/** @internal What holds for inline code in one place. It has no secret's value. */
export interface Terms {
  isSession: boolean;
  /** Those whose interpreter is there. */
  languages: LanguageName[];
  timeoutMs: number;
  maxMemoryBytes: number;
  commit: CallSettings['commit'];
  /** The sandbox, and what the context may read. */
  readPaths: string[];
  isWritable: boolean;
  writePaths?: string[];
  protectsGit: boolean;
  /** Absent unless there is an allow-list. */
  hosts?: { allow: string[]; deny: string[] };
  secrets: { name: string; hosts: string[] }[];
  packages: Dependencies;
  /** Absent if tools may ask for none. */
  mayInstall?: true | string[];
  /** From the draft, if the place is one or a session on one. */
  read: (path: string) => Promise<Buffer>;
}

/** @internal `sessionLimits` are given in a session. It starts no process. */
export function readTerms(
  executor: ExecutorSettings,
  target: Target,
  sessionLimits: Limits | undefined,
  call: CallSettings,
): Terms {
  const { settings } = target.workspace;
  const { proxy, env } = settings;
  const { allow } = settings.install;
  const isThere = (name: LanguageName): boolean => {
    const { interpreter } = LANGUAGES[name];
    return isFindable(interpreter, settings.interpreters[interpreter] ?? executor.interpreters[interpreter]);
  };
  const limits = combineLimits(sessionLimits ?? executor.limits, call.limits);
  return {
    isSession: sessionLimits !== undefined,
    languages: LANGUAGE_NAMES.filter(isThere),
    timeoutMs: limits.timeoutMs,
    // No call can raise a session's.
    maxMemoryBytes: Math.min(limits.maxMemoryBytes, sessionLimits?.maxMemoryBytes ?? Infinity),
    commit: call.commit,
    readPaths: [settings.sandboxDir, ...settings.readPaths],
    isWritable: settings.writable,
    writePaths: settings.scope.writePaths,
    protectsGit: settings.scope.isProtected('.git'),
    hosts: proxy?.list && { allow: proxy.list.allow.map(spell), deny: proxy.list.deny.map(spell) },
    secrets: (proxy?.secrets ?? []).map(({ standIn, hosts }) => ({
      name: Object.keys(env).find((name) => env[name] === standIn) ?? '',
      hosts: hosts.map(spell),
    })),
    packages: settings.dependencies,
    mayInstall: allow === true || allow.length > 0 ? allow : undefined,
    read: (path) => readFrom(target, path),
  };
}

function spell({ host, port }: HostEntry): string {
  return port === undefined ? host : spellEndpoint({ host, port });
}
