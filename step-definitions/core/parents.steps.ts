import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { release } from 'node:os';
import { Given, Then, When } from '@cucumber/cucumber';
import { execa } from 'execa';
import { show } from '../support/matching.js';
import { findProcesses, read, waitFor } from '../support/processes.js';
import { appliesIf, diagnose } from '../support/requirements.js';
import type { Scenario } from '../support/world.js';
import { HostSetup } from './host-setup.js';

appliesIf('@needs-forks', 'only namespaces and landlock fork their cells', async () =>
  ['namespaces', 'landlock'].includes((await diagnose()).isolation!),
);
appliesIf(
  '@needs-shared-loopback',
  "only under landlock is a tool's loopback the host's",
  async () => (await diagnose()).isolation === 'landlock',
);
appliesIf('@needs-process-cap', 'before Linux 6.14 a namespace has no cap on processes', () => {
  const [major, minor] = release().split('.').map(Number);
  return major > 6 || (major === 6 && minor >= 14);
});

/** Its forks have the same command line, but are not children of the host. */
function listParents(scenario: Scenario) {
  return findProcesses(scenario.folder)
    .filter(({ command }) => command.includes('/parent/main.py'))
    .map(({ pid }) => pid)
    .filter((pid) => read(pid, 'status').includes(`\nPPid:\t${process.pid}\n`));
}

Then(/^(\d+) parents? (?:is|are) running$/, async function (this: Scenario, count) {
  await waitFor(() => listParents(this).length === Number(count), 15_000);
});

Given('the parent is killed in host.meanwhile\\()', function (this: Scenario) {
  const meanwhile = async () => {
    const parents = listParents(this);
    assert.notDeepEqual(parents, []);
    for (const pid of parents) process.kill(pid, 'SIGKILL');
  };
  this.call.functions = { meanwhile };
});

When('{int} calls run, each in a new temporary context that stays open', async function (this: Scenario, count) {
  for (let index = 0; index < count; index++) {
    await this.open({ sandboxDir: undefined, writable: true });
    assert.ok((await this.execute({ code: 'pass' })).success, show(this.result));
  }
});

Then(
  /^the last two calls (returned the same value|returned different values|printed the same)$/,
  function (this: Scenario, claim) {
    const [first, second] = this.results.slice(-2).map((result) => {
      assert.ok(result.success, show(result));
      return claim.startsWith('printed') ? result.stdout : result.value;
    });
    assert.ok(first && second, show(this.results));
    assert.equal(first === second, !claim.includes('different'), show(this.results));
  },
);

Given('a virtualenv at {path} with a copy of its Python', async function (this: Scenario, folder) {
  await execa((await diagnose()).interpreters.python!, ['-m', 'venv', '--without-pip', '--copies', folder]);
});

/** Later steps can name the {terminal}. */
Given('the host has a terminal', async function (this: Scenario) {
  const code = 'import os; print(os.ttyname(os.openpty()[1]), end="", flush=True); os.read(0, 1)';
  const holder = spawn((await diagnose()).interpreters.python!, ['-c', code], { env: {} });
  this.defer(() => holder.kill('SIGKILL'));
  this.names.terminal = String((await once(holder.stdout, 'data'))[0]);
  assert.ok(fs.existsSync(this.names.terminal));
});

Given('the host is started in a mount namespace of its own', function (this: Scenario) {
  this.of(HostSetup).traits.push({ within: ['unshare', '--map-root-user', '--mount'] });
});

When('the host sets its umask to {word}', function (this: Scenario, mask) {
  const before = process.umask(parseInt(mask, 8));
  this.defer(() => process.umask(before));
});
