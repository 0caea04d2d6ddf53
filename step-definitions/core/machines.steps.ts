// Lesser machines, made of namespaces and seccomp filters around one host program.
import fs from 'node:fs';
import { join } from 'node:path';
import { Given } from '@cucumber/cucumber';
import { withTmpfs } from '../support/host-program.js';
import { defineChoice } from '../support/parameters.js';
import { appliesIf, diagnose, findProgram, succeeds } from '../support/requirements.js';
import { PROJECT, type Scenario } from '../support/world.js';
import { HostSetup, type HostTrait } from './host-setup.js';

appliesIf(
  '@needs-own-backend',
  "Node's loader can report a shortage as a broken sandbox-runtime package",
  async () => (await diagnose()).isolation !== 'sandbox-runtime',
);
appliesIf('@needs-user-namespaces', 'this machine has no user namespaces', () => succeeds('unshare', '-U', 'true'));

const NAMESPACE = ['bwrap', '--dev-bind', '/', '/'];

defineChoice<(scenario: Scenario) => HostTrait | Promise<HostTrait>>('hostMachine', {
  'has no bwrap': async (scenario) => ({ env: { PATH: await linkPrograms(scenario, ['python3']) } }),
  'has no bwrap or python3': async (scenario) => ({
    within: [...hideSystemPython(), '--setenv', 'PATH', await linkPrograms(scenario, [])],
  }),
  'has no python3': async (scenario) => ({
    within: [...hideSystemPython(), '--setenv', 'PATH', await linkPrograms(scenario, ['bwrap'])],
  }),
  'has no system Python': () => ({ within: hideSystemPython() }),
  'has no user namespaces': () => ({ within: [...NAMESPACE, '--unshare-user', '--disable-userns'] }),
  'has only python3 and bwrap on PATH, and LANG=C': async (scenario) => ({
    env: { PATH: await linkPrograms(scenario, ['python3', 'bwrap']), LANG: 'C', LC_ALL: 'C' },
  }),
  'has a tmpfs at "mounted" in the sandbox': (scenario) => ({ within: withTmpfs(scenario.locate('mounted'), 1e6) }),
  'has a seccomp listener': () => underFilter('has a seccomp listener'),
  'has a seccomp listener and refuses ptrace': () => underFilter('has a seccomp listener, refuses ptrace'),
  'has no inotify watches left': () => underFilter('has no watches'),
  "has Docker's default profile": () => underFilter('is Docker'),
  'refuses ptrace': () => underFilter('refuses ptrace'),
  'refuses connect with EPERM': () => underFilter('refuses connect'),
});

Given("the host's machine {hostMachine}", async function (this: Scenario, describe) {
  this.of(HostSetup).traits.push(await describe(this));
});

// bwrap needs no mount_setattr. It stands in here for AppArmor, which lets one program through and not another.
Given("the host's Python cannot make namespaces", async function (this: Scenario) {
  this.of(HostSetup).traits.push(await underFilter('lacks mount_setattr'));
});

Given('Landlock is held to version {int}', function (this: Scenario, version) {
  this.setVariable('INLINE_TOOL_LANDLOCK_ABI', String(version));
});

/** A folder with nothing in it but these. */
async function linkPrograms(scenario: Scenario, names: string[]) {
  const folder = join(scenario.folder, 'bin');
  fs.mkdirSync(folder);
  for (const name of names) {
    const path = name === 'python3' ? (await diagnose()).interpreters.python : findProgram(name);
    if (path) fs.symlinkSync(path, join(folder, name));
  }
  return folder;
}

function hideSystemPython() {
  return [findProgram('bwrap')!, ...NAMESPACE.slice(1), '--ro-bind', '/dev/null', fs.realpathSync('/usr/bin/python3')];
}

async function underFilter(traits: string) {
  const { python } = (await diagnose()).interpreters;
  return { within: [python!, join(PROJECT, 'step-definitions/support/machine.py'), traits] };
}
