import { locateInPlace, type Policy } from '../backend.js';
import { findVisiblePaths, splitAround } from '../visible-paths.js';
import { quoteForShell } from '../quote-for-shell.js';
import type { Request } from './translator.js';

/** sandbox-runtime opens these to every command. */
export const SHARED_FOLDERS = ['/tmp/claude', '/private/tmp/claude'];
const HOMEBREW = [
  'bin',
  'lib',
  'share',
  'opt',
  'Cellar',
  'Frameworks',
  'etc/openssl@3',
  'etc/openssl',
  'etc/ca-certificates',
];
// Paths under /var are spelt as programs spell them, so that the links on the way are found: the system's python3 and
// sh read which version to start from /var/select and /var/db.
const MACOS_PATHS = [
  ...['/System/Library', '/System/Volumes/Preboot', '/Library/Apple', '/Library/Frameworks', '/Library/Developer'],
  ...['/Applications/Xcode.app', '/var/select', '/var/db/xcode_select_link', '/var/db/timezone', '/var/db/dyld'],
  ...['/opt/homebrew', '/usr/local'].flatMap((prefix) => HOMEBREW.map((name) => `${prefix}/${name}`)),
];
/** The rest of /dev holds the user's terminals. These are not traced, as some lead to the host's own descriptors. */
const MACOS_DEVICES = ['null', 'zero', 'random', 'urandom', 'fd', 'stdin', 'stdout', 'stderr', 'dtracehelper'].map(
  (name) => `/dev/${name}`,
);

/** On Linux only the mounts are wanted, and the command is added later. */
export function requestMounts(policy: Policy): Request {
  const { roots, holes } = findVisiblePaths(policy);
  return describe(policy, ':', splitAround(roots, holes), []);
}

/** Seatbelt asks for the right to read each link on the way to a file, and a right to write brings none to read. */
export function requestSeatbelt(policy: Policy, argv: string[], env: Record<string, string>): Request {
  const { roots, holes, links } = findVisiblePaths({ ...policy, readPaths: [...policy.readPaths, ...MACOS_PATHS] });
  const { scratch } = locateInPlace(policy);
  // sandbox-runtime points TMPDIR at its shared folder.
  const command = `export TMPDIR=${quoteForShell(env.TMPDIR ?? scratch)}; exec ${argv.map(quoteForShell).join(' ')}`;
  return describe(
    policy,
    command,
    [...splitAround(roots, holes), ...links.keys(), ...MACOS_DEVICES, scratch],
    SHARED_FOLDERS,
  );
}

function describe(policy: Policy, command: string, readable: string[], denyWrite: string[]): Request {
  const { workingDir, job, scratch, runtime } = locateInPlace(policy);
  const allowRead = [...readable, job, runtime, workingDir];
  const odd = allowRead.find((path) => /[*?[\]]/.test(path));
  if (odd) throw new Error(`sandbox-runtime would read "${odd}" as a glob; rename it, or use another backend`);
  const allowWrite = [scratch, ...(policy.view.kind === 'bind' && policy.view.writable ? [workingDir] : [])];
  return {
    command,
    network: policy.network ? undefined : { allowedDomains: [], deniedDomains: [] },
    filesystem: { denyRead: ['/'], allowRead, allowWrite, denyWrite },
  };
}
