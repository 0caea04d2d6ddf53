import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { Then, When } from '@cucumber/cucumber';
import { execa } from 'execa';
import { InlineToolError } from 'inline-tool-executor';
import { runTests, verifyRecord } from 'inline-tool-executor/gate';
import { findProcesses, waitFor } from '../support/processes.js';
import { diagnose } from '../support/requirements.js';
import { PROJECT, type Scenario } from '../support/world.js';
import { gateOf, openProject, picture, show } from './state.js';

async function run(scenario: Scenario, options?: any) {
  const gate = gateOf(scenario);
  const context = await openProject(scenario);
  gate.before = picture(scenario.sandboxDir);
  const verdict = (gate.verdict = await runTests(scenario.executor, scenario.draft ?? context, options));
  // These hold for every verdict.
  assert.ok(JSON.stringify(verdict, null, 2).length <= 8000);
  assert.equal(verdict.evaluator_pass, verdict.status === 'pass');
  assert.equal(verdict.record?.status, verdict.status === 'unable_to_evaluate' ? undefined : verdict.status);
  return verdict;
}

When(/^I ask the gate for a verdict(?: with (\{.*\}))?$/, async function (this: Scenario, options) {
  await run(this, options ? this.parse(options) : undefined);
});

When(/^I ask the gate for a verdict while "(.*)" keeps changing$/, async function (this: Scenario, path) {
  await openProject(this);
  const timer = setInterval(() => this.write(path, String(Math.random())), 5);
  await run(this).finally(() => clearInterval(timer));
});

When('I ask the gate for a verdict, and cancel once the tests run', async function (this: Scenario) {
  const controller = new AbortController();
  const running = run(this, { signal: controller.signal });
  await waitFor(() => findProcesses(this.folder).some(({ command }) => command.includes('gate_main.py')));
  controller.abort();
  await running;
});

Then(/^the gate refuses (\{.*\}) as "(.*)", saying "(.*)"$/, async function (this: Scenario, options, code, words) {
  await assert.rejects(run(this, this.parse(options)), (error: any) => {
    assert.ok(error instanceof InlineToolError && error.code === code && error.message.includes(words), error.stack);
    return true;
  });
  assert.deepEqual(this.context.tracker.records, []);
});

Then(
  /^the gate says "(\w+)"(?: with (\d+) passed, (\d+) failed(?: and (\d+) skipped)?)?$/,
  function (this: Scenario, status, passed, failed, skipped) {
    const { verdict } = gateOf(this);
    assert.equal(verdict.status, status, show(verdict));
    if (passed === null || passed === undefined) return;
    const counts = { passed: Number(passed), failed: Number(failed), skipped: Number(skipped ?? 0) };
    assert.deepEqual(
      verdict.tests,
      { total: counts.passed + counts.failed + counts.skipped, ...counts },
      show(verdict),
    );
  },
);

Then(
  'the gate says {string} where the sandbox has a loopback, and {string} elsewhere',
  async function (this: Scenario, has, lacks) {
    const { verdict } = gateOf(this);
    assert.equal(verdict.status, (await diagnose()).isolation === 'landlock' ? lacks : has, show(verdict));
  },
);

Then(
  /^(an?|no) (error|warning|info) of the gate mentions "(.*)"$/,
  function (this: Scenario, article, severity, words: string) {
    const { verdict } = gateOf(this);
    const texts = verdict.findings
      .filter((each) => each.severity === severity)
      .map((each) => `${each.description}\n${each.evidence}`);
    const parts = this.expand(words).split('" and "');
    assert.equal(
      texts.some((text) => parts.every((part) => text.includes(part))),
      article !== 'no',
      show(verdict),
    );
  },
);

Then("the gate's verdict is exactly:", function (this: Scenario, verdict) {
  assert.deepEqual(gateOf(this).verdict, this.parse(verdict));
});

Then('the gate gives the same verdict again, in a read-only context', async function (this: Scenario) {
  const first = gateOf(this).verdict;
  await this.open({ ...gateOf(this).grants, writable: false });
  const second = await run(this);
  assert.deepEqual({ ...second, record: second.record?.treeSha256 }, { ...first, record: first.record?.treeSha256 });
});

Then(/^the gate made (\d+) calls?$/, function (this: Scenario, count) {
  assert.equal(this.context.tracker.records.length, Number(count));
});

Then("the promotion record names the gate's calls", function (this: Scenario) {
  const { callIds } = gateOf(this).verdict.record!;
  assert.ok(callIds.length > 0);
  assert.deepEqual(
    callIds,
    this.context.tracker.records.map(({ id }) => id),
  );
});

Then(/^the promotion record is (fresh|stale)$/, async function (this: Scenario, state) {
  const record = JSON.parse(JSON.stringify(gateOf(this).verdict.record));
  const copy = fs.mkdtempSync(join(this.folder, 'copy-'));
  fs.cpSync(this.sandboxDir, copy, { recursive: true, verbatimSymlinks: true });
  for (const dir of [this.sandboxDir, copy]) assert.equal(await verifyRecord(record, dir), state === 'fresh');
});

Then(/^the promotion record is (stale|refused) once it has (\{.*\})$/, async function (this: Scenario, state, fields) {
  const checking = verifyRecord({ ...gateOf(this).verdict.record, ...this.parse(fields) }, this.sandboxDir);
  if (state === 'stale') assert.equal(await checking, false);
  else await assert.rejects(checking, { code: 'invalid-option', message: /no promotion record/ });
});

Then(/^"(.*)" holds (the|no) promotion record$/, function (this: Scenario, path, article) {
  const folder = this.locate(path);
  const saved = (fs.existsSync(folder) ? fs.readdirSync(folder) : []).map((name) =>
    JSON.parse(fs.readFileSync(join(folder, name), 'utf8')),
  );
  assert.deepEqual(saved, article === 'the' ? [gateOf(this).verdict.record!] : []);
});

Then('the sample promotion record {string} is fresh for the sample project', async function (name) {
  const samples = join(PROJECT, 'features/samples/gate');
  assert.equal(
    await verifyRecord(JSON.parse(fs.readFileSync(join(samples, name), 'utf8')), join(samples, 'project')),
    true,
  );
});

When(/^the project is changed by `(.*)`$/, async function (this: Scenario, command) {
  await execa('/bin/sh', ['-c', this.expand(command)], { cwd: this.sandboxDir });
});

When(/^I run the gate's command with "(.*)"$/, async function (this: Scenario, words: string) {
  const args = [join(PROJECT, 'dist/cli/main.js'), 'test', ...this.expand(words).split(' ')];
  gateOf(this).command = await execa(process.execPath, args, { cwd: this.folder, reject: false });
});

Then(/^the gate's command exits with (\d) and prints "(.*)"$/, function (this: Scenario, status, words) {
  const { exitCode, stdout, stderr } = gateOf(this).command;
  const all = `${stdout}\n${stderr}`;
  assert.equal(exitCode, Number(status), all);
  assert.ok(all.includes(words) && !all.includes('\x1b'), all);
});

Then("the gate's command printed only a verdict", function (this: Scenario) {
  gateOf(this).verdict = JSON.parse(gateOf(this).command.stdout);
});
