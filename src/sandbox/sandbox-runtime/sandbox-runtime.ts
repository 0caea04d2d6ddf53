import fs from 'node:fs';
import { dirname } from 'node:path';
import { runHelper } from '../../base/run-helper.js';
import { findProgram } from '../../files/find-program.js';
import { isInside } from '../../files/paths.js';
import { type Backend, type Command, locateInPlace, type Policy, type Probed, type ProbeSite } from '../backend.js';
import { buildBwrapCommand } from '../bubblewrap/command.js';
import { provideDevices } from '../bubblewrap/devices.js';
import { followPlainProcess } from '../none.js';
import { proveGuards } from '../probe/prove-guards.js';
import { findVisiblePaths } from '../visible-paths.js';
import { requestMounts, requestSeatbelt, SHARED_FOLDERS } from './request.js';
import { findPackage, PACKAGE, translate } from './translator.js';

/** Seatbelt on macOS. On Linux it lays out bwrap's mounts, which is how this backend is tested. */
export async function probeSandboxRuntime(site: ProbeSite): Promise<Probed> {
  if (process.platform === 'win32') return { advice: 'Windows is not supported. Run the host inside WSL 2.' };
  const entry = findPackage();
  if (!entry) return { advice: `The sandbox-runtime backend needs its package: "npm install ${PACKAGE}".` };
  const bwrap = process.platform === 'linux' ? findProgram('bwrap', site.sandboxDir) : undefined;
  if (process.platform === 'linux' && !bwrap)
    return { advice: 'On Linux, sandbox-runtime needs bwrap: "sudo apt-get install bubblewrap".' };
  const backend: Backend = {
    name: 'sandbox-runtime',
    unenforced: bwrap ? [] : ['cleanup', 'resources'],
    // Seatbelt's rule for an open network covers Unix sockets too.
    unenforcedOnline: bwrap ? [] : ['network'],
    refusal: bwrap ? 'EROFS' : 'EPERM',
    programs: bwrap ? [fs.realpathSync(bwrap)] : [],
    facilities: { unixSockets: false, sharedMemory: true },
    locate: (policy) => ({ ...locateInPlace(policy), aliases: bwrap ? ['/dev/shm'] : [] }),
    wrap: async (policy, argv, env) => {
      const request = bwrap ? requestMounts(policy) : requestSeatbelt(policy, argv, env);
      const text = await translate(policy.runtime, entry, request);
      if (bwrap) return tighten(bwrap, text, policy, argv, env);
      return { file: '/bin/sh', args: ['-c', `exec ${text}`], env, follow: followPlainProcess };
    },
  };
  const advice = await proveGuards(
    backend,
    site,
    (problem) => `sandbox-runtime cannot start a sandbox here (${problem}).`,
  );
  return advice ? { advice } : { backend };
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
  const { workingDir, job, runtime } = locateInPlace(policy);
  const isShown = (link: string): boolean =>
    dirname(link) === '/' || [...roots, workingDir].some((root) => isInside(link, root));
  // Around the state folder each entry is granted on its own, and in a folder such as /tmp those come and go. A mount
  // that hides something is never optional.
  const isGrant = ([word, source = '', place]: string[]): boolean =>
    word === '--ro-bind' &&
    source === place &&
    roots.some((root) => isInside(source, root)) &&
    ![workingDir, job, runtime].includes(source);
  const lenient = theirs.map((word, at) => (isGrant(theirs.slice(at, at + 3)) ? '--ro-bind-try' : word));
  const masks = [...theirs.filter((_, index) => theirs[index - 1] === '--tmpfs'), ...hidden];
  fs.mkdirSync(`${policy.folder}/scratch/shared`);
  const options = [
    ...[...lenient, '--unshare-ipc', ...(await provideDevices(policy.runtime))],
    ...['--bind', `${policy.folder}/scratch/shared`, '/dev/shm'],
    ...hidden.flatMap((folder) => ['--tmpfs', folder]),
    ...[...links].flatMap(([link, target]) => (isShown(link) ? [] : ['--symlink', target, link])),
    ...[...masks, '/proc', '/dev'].flatMap((folder) => ['--remount-ro', folder]),
  ];
  return buildBwrapCommand(bwrap, options, policy, argv, env);
}
