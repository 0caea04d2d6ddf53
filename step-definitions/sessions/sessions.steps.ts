import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { Given, Then, When } from '@cucumber/cucumber';
import { findProcesses, isConfined, waitFor } from '../support/processes.js';
import { appliesIf, diagnose } from '../support/requirements.js';
import type { Scenario } from '../support/world.js';

appliesIf('@needs-sessions', 'only namespaces, bubblewrap and landlock have sessions', async () =>
  ['namespaces', 'bubblewrap', 'landlock'].includes((await diagnose()).isolation!),
);

Given(/^a session(?: with (\{.*\}))?$/, async function (this: Scenario, options) {
  this.noteStart();
  this.session = await this.executor.openSession(this.target, this.parse(options ?? '{}'));
});

Given('no session', function (this: Scenario) {
  this.session = undefined;
});

When('I try to open a session with {fields}', function (this: Scenario, options) {
  return this.attempt(() => this.executor.openSession(this.target, options));
});

When(/^I close the (session|draft|context|executor)$/, function (this: Scenario, what: 'session') {
  return this[what]![Symbol.asyncDispose]();
});

When('the session has no process left but its own', async function (this: Scenario) {
  // A subshell has its shell's command line.
  const count = (pattern: RegExp) => findProcesses(this.folder).filter(({ command }) => pattern.test(command)).length;
  await waitFor(() => count(/^(sleep|head|tr|python3 -c) /) === 0 && count(/^\S*bash .*session\.sh .* inner/) <= 1);
});

When("no process of the host's is left but its parents", async function (this: Scenario) {
  await waitFor(() => !findProcesses(this.folder).some(({ pid }) => isConfined(pid)));
});

When('the host removes {path}', function (this: Scenario, path) {
  fs.rmSync(this.locate(path), { recursive: true });
});

When('the host links {path} to {path}', function (this: Scenario, path, target) {
  fs.linkSync(this.locate(target), this.locate(path));
});

When('I run the bash tool {code} {int} times', async function (this: Scenario, code, count) {
  for (let calls = 0; calls < count; calls++) await this.execute({ language: 'bash', code });
});

When('I run the python tool {code} until {path} exists', async function (this: Scenario, code, path) {
  await waitFor(async () => {
    const { success, notices } = await this.execute({ code });
    assert.deepEqual([success, notices], [true, []]);
    return fs.existsSync(this.locate(path));
  });
  await this.execute({ code });
});

When("a cleaner removes the old files of the session's copy", function (this: Scenario) {
  const names = fs.readdirSync(this.names.state, { recursive: true }) as string[];
  const old = names.filter((name) => /\/(canary|notes\.txt|old\.txt)$/.test(name));
  assert.equal(old.length, 3);
  for (const name of old) fs.rmSync(join(this.names.state, name));
});

Then('{int} calls at once in the session count from 1 to {int}', async function (this: Scenario, length, last) {
  const code = 'import time; n = globals().get("n", 0); time.sleep(0.01); n += 1; return n';
  const results = await Promise.all(Array.from({ length }, () => this.execute({ code })));
  assert.deepEqual(
    results.map((result) => result.success && result.value),
    Array.from({ length: last }, (_, index) => index + 1),
  );
});
