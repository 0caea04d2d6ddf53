import fs from 'node:fs';
import { dirname, relative } from 'node:path';
import type { ToolError } from '../../base/errors.js';
import { advise } from '../../base/hints.js';
import { isInside } from '../../files/paths.js';
import type { Layout } from '../../sandbox/backend.js';
import { listSystemPaths, tracePath } from '../../sandbox/visible-paths.js';
import type { Permissions } from '../permissions.js';
import type { Confinement } from './confinement.js';
import { adviseOnUnixSockets, lacksProc, lacksTmp, NO_PROC, NO_TMP } from './explain-lack.js';

/** A system call that failed, with each path as the tool wrote it and as it resolves. */
export interface FailedCall {
  errno: string;
  paths: [given: string, real: string][];
  onSocket?: boolean;
}

const REFUSED = ['EROFS', 'EACCES', 'EPERM'];
/** A cell's own loopback refuses a connection that was meant for the host's. */
const OFFLINE = ['ENETUNREACH', 'EHOSTUNREACH', 'ECONNREFUSED', 'EADDRNOTAVAIL', 'ENOTFOUND', 'EAI_AGAIN'];
const STAY_INSIDE = 'Use a path relative to the working directory, which is the sandbox, or $TMPDIR for scratch files.';

/** Words a failed system call as the refusal that it was, if it was one. This only explains: the kernel decided. */
export function explainErrno(failed: FailedCall, confinement: Confinement): Partial<ToolError> | undefined {
  const { errno, paths } = failed;
  const { permissions, backend, unenforced } = confinement;
  if (errno === 'EXDEV')
    return advise(
      { tool: 'An overlay cannot rename a folder in one step. Use mv.', option: 'staging' },
      `open the context with staging: 'copy'${backend.name === 'namespaces' ? '' : ", or use isolation: 'namespaces'"}`,
    );
  const { network } = permissions.withheld;
  // Seatbelt refuses a connection in the words that it has for anything else.
  const isOffline = OFFLINE.includes(errno) || (errno === 'EPERM' && failed.onSocket);
  if (network && isOffline && !unenforced.includes('network')) {
    return {
      code: 'denied',
      capability: 'network',
      message: `Network access denied: ${network.reason}.`,
      ...network.advice,
    };
  }
  if (unenforced.includes('files')) return undefined;
  if (errno === 'EAFNOSUPPORT') {
    const message = 'Socket denied: a tool can use TCP and UDP only, and no Unix socket of the host.';
    const advice = backend.facilities.unixSockets
      ? { hint: 'Use pipes, a socket pair, or a host function.' }
      : adviseOnUnixSockets(confinement);
    return { code: 'denied', capability: 'network', message, ...advice };
  }
  if (paths.length === 0) return explainPathless(errno, permissions);
  return paths.map((path) => explainPath(errno, path, confinement)).find(Boolean);
}

function explainPathless(errno: string, { withheld: { writes } }: Permissions): Partial<ToolError> | undefined {
  if (errno === 'EROFS' && writes)
    return { code: 'denied', capability: 'writes', message: `Write denied: ${writes.reason}.`, ...writes.advice };
  if (!REFUSED.includes(errno)) return undefined;
  return {
    code: 'denied',
    message: `Access denied (${errno}): a tool cannot reach the host's processes, sockets or files.`,
    hint: STAY_INSIDE,
  };
}

function explainPath(
  errno: string,
  [given, real]: [string, string],
  confinement: Confinement,
): Partial<ToolError> | undefined {
  const { permissions, layout, backend, spec } = confinement;
  const { sandboxDir, readPaths } = spec;
  const isIn = (folders: string[]): boolean => folders.some((folder) => isInside(real, folder));
  const isRefused = REFUSED.includes(errno);
  if (isIn([layout.workingDir])) {
    const { writes } = permissions.withheld;
    const path = relative(layout.workingDir, real) || '.';
    if (!writes || !isRefused) return undefined;
    return {
      code: 'denied',
      capability: 'writes',
      message: `Write to ${JSON.stringify(path)} denied: ${writes.reason}.`,
      ...writes.advice,
      paths: [path],
    };
  }
  if (
    isIn([layout.scratch]) ||
    (errno !== 'EROFS' && isIn(layout.aliases.filter((alias) => relative(alias, real).split('/').length === 1)))
  )
    return undefined;

  const isReadable = isIn([
    layout.job,
    layout.runtime,
    '/proc',
    '/dev',
    ...[...listSystemPaths(false), ...readPaths, ...Object.values(spec.packages)].map(
      (path) => tracePath(path) ?? path,
    ),
  ]);
  const denied = { code: 'denied' as const, paths: [given] };
  if (isRefused && /^\/proc\/(self|thread-self|\d+)(\/|$)/.test(real) && lacksProc(confinement))
    return { ...denied, message: `Access to ${JSON.stringify(given)} denied.`, ...NO_PROC };
  const isTemporary = ['/tmp', '/var/tmp', '/dev/shm'].includes(dirname(real)) && lacksTmp(confinement);
  // Landlock refuses a read and a write in the same words, but a name that does not exist was being made.
  if (
    errno === 'EROFS' ||
    (isRefused &&
      (isTemporary ? !tracePath(real) : !isIn(['/proc', '/dev', sandboxDir]) && (isReadable || !tracePath(real))))
  ) {
    return {
      ...denied,
      capability: 'writes',
      message: `Write to ${JSON.stringify(given)} denied: it is outside the sandbox.`,
      ...(errno === 'EACCES' && backend.foreignMountAdvice && isOnAnotherFileSystem(real, layout)
        ? advise({ tool: STAY_INSIDE, host: backend.foreignMountAdvice })
        : isTemporary
          ? NO_TMP
          : { hint: STAY_INSIDE }),
    };
  }
  // Where there are mounts, what a tool may not read is simply not there.
  if (!isRefused && (errno !== 'ENOENT' || isReadable)) return undefined;
  if (isIn([sandboxDir])) {
    return {
      ...denied,
      message: `Access to ${JSON.stringify(given)} denied: this call works in a stand-in for the sandbox.`,
      hint: STAY_INSIDE,
    };
  }
  return {
    ...denied,
    message: `Access to ${JSON.stringify(given)} denied: it is outside the sandbox and readPaths.`,
    ...advise({ tool: STAY_INSIDE, option: 'readPaths' }, 'To read another folder, add it to readPaths.'),
  };
}

/** Than the state folder, where the backend was proved. */
function isOnAnotherFileSystem(path: string, layout: Layout): boolean {
  try {
    return fs.statSync(path).dev !== fs.statSync(layout.runtime).dev;
  } catch {
    return false;
  }
}
