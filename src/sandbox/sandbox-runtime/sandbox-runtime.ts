import fs from 'node:fs';
import { dirname } from 'node:path';
import { isInside } from '../../workspace/tree/paths.js';
import { type Backend, type Command, locateInPlace, type Policy, type Probed, type ProbeSite } from '../backend.js';
import { buildBwrapCommand } from '../bubblewrap/command.js';
import { provideDevices } from '../bubblewrap/devices.js';
import { findProgram } from '../find-program.js';
import { tryCell } from '../launch.js';
import { followPlainProcess } from '../none.js';
import { quoteForShell } from '../quote-for-shell.js';
import { findVisiblePaths, splitAround } from '../visible-paths.js';
import { findPackage, PACKAGE, type Request, translate } from './translator.js';
import { runHelper } from '../run-helper.js';

/** sandbox-runtime opens these to every command. */
const SHARED_FOLDERS = ['/tmp/claude', '/private/tmp/claude'];
const MACOS_PATHS = [
  ...['/System/Library', '/System/Volumes/Preboot', '/Library/Apple', '/Library/Frameworks', '/Library/Developer'],
  ...['/Applications/Xcode.app', '/private/var/select', '/private/var/db/timezone', '/private/var/db/dyld', '/dev'],
  ...['/opt/homebrew', '/usr/local'].flatMap((prefix) =>
    ['bin', 'lib', 'share', 'opt', 'Cellar'].map((name) => `${prefix}/${name}`),
  ),
];

/** Seatbelt on macOS. On Linux it lays out bwrap's mounts, which is how this backend is tested. */
export async function probeSandboxRuntime({ runtime, sandboxDir }: ProbeSite): Promise<Probed> {
  if (process.platform === 'win32') return { advice: 'Windows is not supported. Run the host inside WSL 2.' };
  const entry = findPackage();
  if (!entry) return { advice: `The sandbox-runtime backend needs its package: "npm install ${PACKAGE}".` };
  const bwrap = process.platform === 'linux' ? findProgram('bwrap', sandboxDir) : undefined;
  if (process.platform === 'linux' && !bwrap)
    return { advice: 'On Linux, sandbox-runtime needs bwrap: "sudo apt-get install bubblewrap".' };
  const backend: Backend = {
    name: 'sandbox-runtime',
    unenforced: bwrap ? [] : ['cleanup', 'resources'],
    // Seatbelt's rule for an open network covers Unix sockets too.
    unenforcedOnline: bwrap ? [] : ['network'],
    programs: bwrap ? [fs.realpathSync(bwrap)] : [],
    facilities: { unixSockets: false, sharedMemory: true },
    locate: (policy) => ({ ...locateInPlace(policy), aliases: bwrap ? ['/dev/shm'] : [] }),
    wrap: async (policy, argv, env) => {
      const command = bwrap ? ':' : `exec ${argv.map(quoteForShell).join(' ')}`;
      const text = await translate(policy.runtime, entry, { command, ...describe(policy) });
      if (bwrap) return tighten(bwrap, text, policy, argv, env);
      return { file: '/bin/sh', args: ['-c', `exec ${text}`], env, follow: followPlainProcess };
    },
  };
  const problem = await tryCell(backend, runtime);
  return problem ? { advice: `sandbox-runtime cannot start a sandbox here (${problem}).` } : { backend };
}

function describe(policy: Policy): Omit<Request, 'command'> {
  const { workingDir, job, scratch, runtime } = locateInPlace(policy);
  const readPaths = [...policy.readPaths, ...(process.platform === 'darwin' ? MACOS_PATHS : [])];
  const { roots, holes } = findVisiblePaths({ ...policy, readPaths });
  const allowRead = [...splitAround(roots, holes), job, runtime, workingDir];
  const odd = allowRead.find((path) => /[*?[\]]/.test(path));
  if (odd) throw new Error(`sandbox-runtime would read "${odd}" as a glob; rename it, or use another backend`);
  const allowWrite = [scratch, ...(policy.view.kind === 'bind' && policy.view.writable ? [workingDir] : [])];
  return {
    network: policy.network ? undefined : { allowedDomains: [], deniedDomains: [] },
    filesystem: {
      denyRead: ['/'],
      allowRead,
      allowWrite,
      denyWrite: process.platform === 'darwin' ? SHARED_FOLDERS : [],
    },
  };
}

/**
 * As sandbox-runtime starts bwrap, the folders that it hides can be written, and a root host's tool can write
 * /proc/sys. So its options are taken apart from its command line and started as our own are.
 */
async function tighten(
  bwrap: string,
  text: string,
  policy: Policy,
  argv: string[],
  env: Record<string, string>,
): Promise<Command> {
  if (!text.startsWith('bwrap '))
    throw new Error('sandbox-runtime gave a command of an unknown form; pass fewer readPaths');
  const script = `bwrap() { printf '%s\\000' "$@"; }; ${text}`;
  const words = (await runHelper('/bin/sh', ['-c', script])).stdout.split('\0');
  if (!words.includes('--')) throw new Error('the command that sandbox-runtime gave could not be read');
  const theirs = words.slice(0, words.lastIndexOf('--'));
  const hidden = ['/sys', ...SHARED_FOLDERS.filter((folder) => theirs.includes(folder))];
  const { roots, links } = findVisiblePaths(policy);
  const isShown = (link: string): boolean =>
    dirname(link) === '/' || [...roots, locateInPlace(policy).workingDir].some((root) => isInside(link, root));
  const masks = [...theirs.filter((_, index) => theirs[index - 1] === '--tmpfs'), ...hidden];
  fs.mkdirSync(`${policy.folder}/scratch/shared`);
  const options = [
    ...[...theirs, '--unshare-ipc', ...(await provideDevices(policy.runtime))],
    ...['--bind', `${policy.folder}/scratch/shared`, '/dev/shm'],
    ...hidden.flatMap((folder) => ['--tmpfs', folder]),
    ...[...links].flatMap(([link, target]) => (isShown(link) ? [] : ['--symlink', target, link])),
    ...[...masks, '/proc', '/dev'].flatMap((folder) => ['--remount-ro', folder]),
  ];
  return buildBwrapCommand(bwrap, options, policy, argv, env);
}
