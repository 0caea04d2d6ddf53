import { basename } from 'node:path/posix';
import type { Project } from '../project/project.js';
import { NAMESPACE_LIMIT } from '../runners/namespace-limit.js';
import type { TestResult } from '../runners/runner.js';

export type Cause = { kind: 'own' | 'network' | 'namespace' } | { kind: 'module'; module: string };

/** The system's words for a refused call. They count only for a test that was seen to make a socket or a process. */
const REFUSED =
  /Network is unreachable|Connection refused|Name or service not known|failure in name resolution|Cannot assign requested address|Address family not supported|Connect call failed|Could(n't| not) (resolve host|connect to server)|Failed to connect to|\bE(NETUNREACH|CONNREFUSED|AI_AGAIN)\b/i;
/** Nothing watches a Go or Rust test, so there it takes a whole error as their libraries print it. */
const REFUSED_UNWATCHED = [
  /\b(dial|listen|read|write) (tcp|udp|unix)[46]?\b.*: (connect|socket|bind|sendto|read): (network is unreachable|connection refused|cannot assign requested address|address family not supported)/,
  /\blookup \S+( on \S+)?: .*(no such host|failure in name resolution|network is unreachable|connection refused|cannot assign)/i,
  /\b(code: |os error )(97|99|101|111)\b|failed to lookup address information/,
];
const MISSING = [
  /^(?:ModuleNotFoundError|ImportError): No module named '([^']+)'/m,
  /Cannot find (?:module|package) '([^'./#][^']*)'/,
  /Failed to (?:load url|resolve import) "?([^\s"./#][^\s"]*)/,
  /no required module provides package ([^\s;]+)/,
  /missing go\.sum entry for module providing package ([^\s;]+)/,
  /cannot find (?:module providing package |package ")([^\s":]+)/,
  /([^\s:]+)@v\S+: (?:module lookup disabled|missing go\.sum entry)/,
  /^go: downloading (\S+) v[^]*module lookup disabled/m,
  /no matching package named `([^`]+)`/,
  /failed to (?:download|get) `([^`\s]+)/,
];

export function findCause(failure: TestResult, project: Project): Cause {
  const { message = '', output = '', type, network, whole } = failure;
  // A file that fails to load has no error of its own, only what it printed.
  const said = whole && !type ? `${message}\n${output}` : message;
  if (said.includes(NAMESPACE_LIMIT)) return { kind: 'namespace' };
  const module = /Assertion/.test(type ?? '')
    ? undefined
    : MISSING.map((pattern) => pattern.exec(said)?.[1]).find(Boolean);
  if (module && !isOwnModule(module, failure, project)) return { kind: 'module', module };
  if (type === 'BuildError' || network === 'none') return { kind: 'own' };
  const isRefused =
    network === 'refused' ||
    (network === 'possible' ? REFUSED.test(message) : REFUSED_UNWATCHED.some((pattern) => pattern.test(said)));
  return { kind: isRefused ? 'network' : 'own' };
}

/** A misspelt part of the project's own package is its bug, whatever layers there are. */
function isOwnModule(module: string, { file, type }: TestResult, project: Project): boolean {
  if (type === 'BuildError') return false;
  if (!file.endsWith('.py'))
    return /^(@\/|~|node:)/.test(module) || project.entries.get(module.split('/')[0] ?? '')?.type === 'directory';
  const [top = ''] = module.split('.');
  const isPackage = (path: string): boolean =>
    basename(path) === top && project.entries.get(path)?.type === 'directory';
  return module.includes('.') && [...project.entries.keys()].some((path) => isPackage(path) && project.isOwn(path));
}
