import fs from 'node:fs';
import { runHelper } from '../../base/run-helper.js';
import { findProgram, findUtility } from '../../files/find-program.js';
import type { Backend, Probed, ProbeSite } from '../backend.js';
import { locateMounted, planMounts } from '../mount-plan.js';
import { findNamespaceObstacle } from '../namespaces/obstacle.js';
import { proveGuards } from '../probe/prove-guards.js';
import { tryCell } from '../probe/trial-cell.js';
import { AUDIT_ARCHITECTURE } from '../seccomp/syscalls.js';
import { buildBwrapCommand } from './command.js';
import { provideDevices } from './devices.js';
import { findDoorman } from './doorman.js';
import { spellMounts } from './mounts.js';

/** Mount, PID and network namespaces, with a seccomp filter. */
export async function probeBubblewrap(site: ProbeSite): Promise<Probed> {
  if (process.platform !== 'linux' || !AUDIT_ARCHITECTURE)
    return { advice: 'bubblewrap needs Linux on x86-64 or arm64.' };
  const bwrap = findProgram('bwrap', site.sandboxDir);
  if (!bwrap) {
    return {
      advice: 'bwrap is not on PATH. Install it: "sudo apt-get install bubblewrap" or "sudo dnf install bubblewrap".',
    };
  }
  const { stdout: help } = await runHelper(bwrap, ['--help']);
  const backend = createBackend(bwrap, help, site);
  const failure = await proveGuards(
    backend,
    site,
    (problem) => `bwrap cannot start a sandbox here (${problem}). ${findCure()}`,
  );
  if (failure) return { advice: failure };
  const advice = backend.supportOverlays
    ? undefined
    : 'This bwrap has no overlays, so writing calls use copy staging. Version 0.11 has them.';
  return { backend, advice };
}

function createBackend(bwrap: string, help: string, site: ProbeSite): Backend {
  const backend: Backend = {
    name: 'bubblewrap',
    unenforced: [],
    refusal: 'EROFS',
    programs: [fs.realpathSync(bwrap)],
    facilities: { unixSockets: false, sharedMemory: true },
    holdsSessions: true,
    doorways: 'in-cell',
    locate: locateMounted,
    wrap: async (policy, argv, env) => {
      const doorman = policy.doorway && (await findDoorman(site, policy.sandboxDir));
      const readPaths = [...policy.readPaths, ...(doorman?.readPaths ?? [])];
      const options = [
        ...['--unshare-all', '--unshare-user', ...(policy.network ? ['--share-net'] : [])],
        ...(help.includes('--disable-userns') ? ['--disable-userns'] : []),
        ...spellMounts(planMounts({ ...policy, readPaths }), await provideDevices(policy.runtime)),
      ];
      return buildBwrapCommand(bwrap, options, policy, argv, env, doorman);
    },
  };
  if (help.includes('--overlay')) {
    const mknod = findUtility('mknod');
    backend.supportOverlays = (runtime) => ({
      mknod,
      tryMount: async (view) => (await tryCell(backend, runtime, { view })).problem,
    });
  }
  return backend;
}

function findCure(): string {
  const obstacle = findNamespaceObstacle();
  if (obstacle === 'apparmor') {
    return (
      'AppArmor keeps user namespaces from it. Put "profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }" in ' +
      '/etc/apparmor.d/bwrap, below the line "abi <abi/4.0>,", and run "sudo apparmor_parser -r /etc/apparmor.d/bwrap".'
    );
  }
  if (obstacle === 'container') {
    return (
      "A container needs no bwrap: with python3 in the image, the landlock backend works under Docker's defaults. For " +
      'bwrap, run it with "--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined".'
    );
  }
  return 'It needs user namespaces: "sudo sysctl user.max_user_namespaces=15000", and on older Debian "sudo sysctl kernel.unprivileged_userns_clone=1".';
}
