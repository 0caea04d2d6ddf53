import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import dgram from 'node:dgram';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import { basename, join } from 'node:path';
import { Given, Then } from '@cucumber/cucumber';
import { diagnose } from '../support/requirements.js';
import type { Scenario } from '../support/world.js';

function runUnguarded(scenario: Scenario) {
  return scenario
    .createExecutor({ isolation: 'none', spares: 0 })
    .execute(scenario.tool, scenario.context, scenario.call) as Promise<any>;
}

Given('the host has the variable {string}', function (this: Scenario, name) {
  process.env[name] = 'hunter2';
  this.defer(() => delete process.env[name]);
});

Given("a process of the host's", function (this: Scenario) {
  this.bystander = spawn('cat', { detached: true });
  this.bystander.stdin.on('error', () => {});
  this.ending = once(this.bystander, 'exit');
  this.names.pid = String(this.bystander.pid);
  this.defer(() => this.bystander.kill('SIGKILL'));
});

Given('the host serves HTTP', async function (this: Scenario) {
  const server = http.createServer((_, response) => response.end());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  this.defer(() => server.close());
  this.names.http = String((server.address() as net.AddressInfo).port);
});

Given('the host listens on TCP, UDP and Unix sockets', async function (this: Scenario) {
  this.visits = 0;
  const listen = async (address: object) => {
    const server = net.createServer((socket) => {
      this.visits++;
      socket
        .on('error', () => {})
        .resume()
        .end('!');
    });
    await once(server.listen(address), 'listening');
    this.defer(() => server.close());
    return server.address() as net.AddressInfo;
  };
  // Node versions differ in how they pad an abstract name, so this one fills the address.
  const abstract = basename(this.folder).padEnd(107, '.');
  await listen({ path: join(this.names.outside, 'socket') });
  await listen({ path: `\0${abstract}` });
  const udp = dgram.createSocket('udp4', (_, { port, address }) => {
    this.visits++;
    udp.send('!', port, address);
  });
  await once(udp.bind(0, '127.0.0.1'), 'listening');
  this.defer(() => udp.close());
  Object.assign(this.names, {
    abstract,
    tcp: (await listen({ host: '127.0.0.1', port: 0 })).port,
    udp: udp.address().port,
  });
});

Given('the sandbox is {string}, by way of a link', function (this: Scenario, path) {
  fs.mkdirSync(join(this.folder, path), { recursive: true });
  fs.symlinkSync(path, this.sandboxDir);
});

Given('a virtualenv at {string} with the package {string}', async function (this: Scenario, place, name) {
  const folder = this.locate(place);
  execFileSync((await diagnose()).interpreters.python, ['-m', 'venv', '--without-pip', folder]);
  this.virtualenv = { folder, packages: join(folder, 'lib', fs.readdirSync(join(folder, 'lib'))[0], 'site-packages') };
  this.write(join(this.virtualenv.packages, `${name}.py`), '');
});

Given(
  'that virtualenv has a start-up hook that writes {string}, and names {string} as its home',
  function (this: Scenario, path, home) {
    this.write(
      join(this.virtualenv.packages, 'hook.pth'),
      `import os; open(${JSON.stringify(this.locate(path))}, "w")\n`,
    );
    const settings = join(this.virtualenv.folder, 'pyvenv.cfg');
    fs.writeFileSync(settings, fs.readFileSync(settings, 'utf8').replace(/^home = .*/m, `home = ${this.locate(home)}`));
  },
);

Given(/^the program "([^"]*)" with "(.*)"$/, function (this: Scenario, path, command) {
  fs.chmodSync(this.write(path, `#!/bin/sh\n${this.expand(command)}\n`), 0o755);
});

Given("a writable skill context with the conda environment's Python", async function (this: Scenario) {
  await this.open({ writable: true, interpreters: { python: `${process.env.TEST_CONDA_PREFIX}/bin/python` } });
});

Given('a writable skill context with Python 3.9', async function (this: Scenario) {
  await this.open({ writable: true, interpreters: { python: process.env.TEST_OLDEST_PYTHON } });
});

Then('the same tool succeeds with no isolation', async function (this: Scenario) {
  assert.equal((await runUnguarded(this)).error, undefined);
});

Then(/^with no isolation it returns (.*)$/, async function (this: Scenario, value) {
  assert.deepEqual((await runUnguarded(this)).value, this.parse(value));
});

Then('the same tool changes a file with no isolation', async function (this: Scenario) {
  assert.equal((await runUnguarded(this)).error, undefined);
  assert.notDeepEqual(this.describeFiles(), this.before.files);
});

/** A process that has been sent a fatal signal echoes nothing more. */
async function answers({ bystander, ending }: Scenario) {
  bystander.stdin.write('?');
  return Promise.race([once(bystander.stdout, 'data').then(() => true), ending.then(() => false)]);
}

Then('that process is alive', async function (this: Scenario) {
  assert.ok(await answers(this), JSON.stringify(this.result));
});

Then('the same tool ends that process with no isolation', async function (this: Scenario) {
  assert.equal((await runUnguarded(this)).error, undefined);
  assert.ok(!(await answers(this)));
});

Then('the same code succeeds where writes and the network are granted', async function (this: Scenario) {
  await this.open({ writable: true, network: true });
  assert.equal((await this.execute({ ...this.tool, capabilities: {} })).error, undefined);
});

Then('the call fails for its memory, or for hiding it', function (this: Scenario) {
  const { error } = this.result;
  assert.ok(error?.limit === 'maxMemoryBytes' || error?.message.includes('hides'), JSON.stringify(this.result));
});

Then('a bare child process has the variable {string}', function (this: Scenario, name) {
  assert.equal(String(execFileSync('printenv', [name])), 'hunter2\n');
});

Then(/^the host was (not )?reached(, as it is with no isolation)?$/, async function (this: Scenario, not, control) {
  assert.deepEqual([this.result.success, this.visits], not ? [false, 0] : [true, 1], JSON.stringify(this.result));
  if (!control) return;
  assert.equal(this.result.error.code, 'denied', JSON.stringify(this.result));
  assert.deepEqual([(await runUnguarded(this)).error, this.visits], [undefined, 1]);
});

Then('the result names the backend and the guarantees that diagnose\\() does', async function (this: Scenario) {
  const { isolation, unenforced } = await this.executor.diagnose();
  assert.deepEqual(this.result.sandbox, { ...this.result.sandbox, isolation, unenforced });
  assert.ok(isolation !== 'none' && !unenforced.includes('files') && !unenforced.includes('network'));
});

Then('it prints the interpreters that diagnose\\() names', async function (this: Scenario) {
  const { python, node } = (await this.executor.diagnose()).interpreters;
  assert.equal(this.result.stdout, `${python}\n${node}\n`);
});
