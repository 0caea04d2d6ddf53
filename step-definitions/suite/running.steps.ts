import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { type DataTable, Given, Then, When } from '@cucumber/cucumber';
import { commandAdapter, inlineAdapter } from 'inline-tool-executor/suite';
import { MockAdapter } from 'inline-tool-executor/suite/testing';
import { parse } from 'yaml';
import type { Scenario } from '../support/world.js';
import { assertSays, measure, pick, show, stateOf, writeSkill, writeSuite } from './state.js';

Given('a skill to measure with these tools:', function (this: Scenario, tools) {
  writeSkill(this, this.parse(tools));
});

Given(/^a skill to measure whose tool "(\w+)" is `(.*)`$/, function (this: Scenario, name, code) {
  writeSkill(this, { [name]: this.expand(code) });
});

Given('a suite of that skill:', function (this: Scenario, fields) {
  writeSuite(this, this.parse(fields));
});

Given(/^a suite with the one case (\{.*\})$/, function (this: Scenario, fields) {
  writeSuite(this, { cases: [{ id: 'only', ...this.parse(fields) }] });
});

Given(/^a case with (\{.*\}) that expects:$/, function (this: Scenario, fields, table: DataTable) {
  const rows = (stateOf(this).expected = table.hashes());
  const expect = rows.map(({ assertion }) => parse(assertion));
  writeSuite(this, { repeats: 1, cases: [{ id: 'only', ...this.parse(fields), expect }] });
});

Given('an agent written in JavaScript:', function (this: Scenario, code) {
  this.write('agent.cjs', `const fs = require('node:fs');\n${this.expand(code)}`);
});

When(/^I measure the skill in the sandbox(?: with (\{.*\}))?$/, async function (this: Scenario, given) {
  const { network, ...options } = this.parse(given ?? '{}');
  await measure(this, inlineAdapter(this.executor, { network }), options);
});

When(
  /^I measure the agent with the arguments (\[.*\])(?: and (\{.*\}))?$/,
  async function (this: Scenario, args, more) {
    const command = [process.execPath, this.locate('agent.cjs'), ...parse(args)];
    await measure(this, commandAdapter({ command, ...this.parse(more ?? '{}') }), { concurrency: 1 });
  },
);

When(/^I measure the agent's command (\[.*\])$/, async function (this: Scenario, command) {
  await measure(this, commandAdapter({ command: this.parse(command) })).catch((error) => (this.thrown = error));
});

When(/^I measure a mock whose attempts go "(.*)"$/, async function (this: Scenario, script: string) {
  const answers: any = { pass: {}, fail: { exitCode: 1 }, unknown: new Error('no answer') };
  const turns = script.split(', ').flatMap((part) => Array(parseInt(part)).fill(answers[part.split(' ')[1]]));
  await measure(this, new MockAdapter(turns), { repeats: turns.length });
});

When(/^I measure a mock with (\{.*\})$/, async function (this: Scenario, options) {
  await measure(this, new MockAdapter(), this.parse(options)).catch((error) => (this.thrown = error));
});

When(/^I measure an adapter whose second attempt does `(.*)`$/, async function (this: Scenario, code) {
  const misbehave = new Function('task', code);
  const run = (task: any) => (task.attempt === 2 ? misbehave(task) : Promise.resolve({ exitCode: 0 }));
  await measure(this, { describe: async () => ({ name: 'own', mode: 'observed' }), run }, { repeats: 3 });
});

When('I measure an adapter that cannot describe itself', async function (this: Scenario) {
  const describe = () => Promise.reject(new Error('no such account'));
  await measure(this, { describe, run: async () => ({ exitCode: 0 }) });
});

When('I measure a mock, and cancel during its third attempt', async function (this: Scenario) {
  const controller = new AbortController();
  const script = ({ attempt }: any) => (attempt === 3 ? (controller.abort(), setTimeout(10, {})) : {});
  await measure(this, new MockAdapter(script), { concurrency: 1, signal: controller.signal });
});

When('I measure a mock with a progress callback that throws', async function (this: Scenario) {
  await measure(this, new MockAdapter(), { onProgress: () => assert.fail('broken bar') });
});

Then('a run with concurrency {int} has just so many attempts under way', async function (this: Scenario, concurrency) {
  let [running, most] = [0, 0];
  const { promise: isFull, resolve } = withResolvers();
  const script = async () => {
    most = Math.max(most, ++running);
    if (running === concurrency) resolve();
    await isFull.then(() => setTimeout(20));
    return (running--, {});
  };
  await measure(this, new MockAdapter(script), { concurrency, repeats: 12 });
  assert.equal(most, concurrency);
});

function withResolvers() {
  let resolve = () => {};
  return { promise: new Promise<void>((done) => (resolve = done)), resolve };
}

Then(/^the attempts end as "(.*)"$/, function (this: Scenario, verdicts) {
  const { run } = stateOf(this);
  const found = run.cases.map(({ attempts }) => attempts.map(({ verdict }) => verdict).join(', ')).join('; ');
  assert.equal(found, verdicts, show(run.cases));
});

Then(/^attempt (\d+) is put down to "(.*)"$/, function (this: Scenario, number, words) {
  const { reason, checks } = stateOf(this).run.cases[0].attempts[number - 1];
  assertSays([reason, ...checks.map((check) => check.reason)].join('\n'), this.expand(words));
});

Then('each assertion gets its verdict', function (this: Scenario) {
  const { run, expected } = stateOf(this);
  const [attempt] = run.cases[0].attempts;
  assert.equal(attempt.checks.length, expected.length, show(attempt));
  expected.forEach(({ assertion, verdict, reason = '' }: any, index: number) => {
    assert.equal(attempt.checks[index].verdict, verdict, `${assertion}\n${show(attempt.checks[index])}`);
    assertSays(attempt.checks[index].reason, reason);
  });
});

Then(/^the run record has ([\w.]+): (.*)$/, function (this: Scenario, path, value) {
  const { run } = stateOf(this);
  assert.deepEqual(pick(run, path) ?? null, this.parse(value), show(run));
});

Then(/^the case's rate is (\S+), from (\S+) to (\S+)$/, function (this: Scenario, rate, low, high) {
  const [{ passRate, interval }] = stateOf(this).run.cases;
  assert.deepEqual(
    [passRate, ...interval].map((each) => Number(each.toFixed(4))),
    [rate, low, high].map(Number),
  );
});

Then('progress was told once of each of {int} attempts', function (this: Scenario, total) {
  assert.deepEqual(
    stateOf(this).progress.map((each) => `${each.done}/${each.total}`),
    Array.from({ length: total }, (_, index) => `${index + 1}/${total}`),
  );
});

Then('the run left nothing in the state folder or the temporary one', async function (this: Scenario) {
  for (const part of ['sandboxes', 'mirrors']) assert.deepEqual(fs.readdirSync(join(this.names.state, part)), []);
  assert.deepEqual(fs.readdirSync(join(this.folder, 'tmp')), []);
  await this.executor.close();
  assert.deepEqual(fs.readdirSync(this.names.state, { recursive: true }).sort(), ['hosts', 'mirrors', 'sandboxes']);
});

Then(/^the suite runner refuses with "([\w-]+)" and "(.*)"$/, function (this: Scenario, code, words) {
  assert.equal(this.thrown?.code, code, String(this.thrown?.stack));
  assertSays(this.thrown.message, this.expand(words));
});

Then(/^commandAdapter refuses (\{.*\}) with "(.*)"$/, function (this: Scenario, options, words) {
  assert.throws(
    () => commandAdapter(parse(options)),
    (error: any) => (assertSays(error.message, words), error.code === 'invalid-option'),
  );
});

When('I measure the skill without a sandbox, once', async function (this: Scenario) {
  await measure(this, inlineAdapter(this.createExecutor({ isolation: 'none' })), { repeats: 1 });
});
