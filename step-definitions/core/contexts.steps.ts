import assert from 'node:assert/strict';
import { Given, Then, When } from '@cucumber/cucumber';
import { Subjects } from '../support/subjects.js';
import type { Scenario } from '../support/world.js';

Given('an executor with {fields}', function (this: Scenario, options) {
  Object.assign(this.executorOptions, options);
});

Given(/^a (writable|read-only) skill context(?: with (\{.*\}))?$/, async function (this: Scenario, access, options) {
  await this.open({ writable: access === 'writable', ...this.parse<object>(options ?? '{}') });
});

Given(
  /^a (writable|read-only) skill context holding "(.*)" with "(.*)"$/,
  async function (this: Scenario, access, path, text) {
    this.write(path, text);
    await this.open({ writable: access === 'writable' });
  },
);

Given('the context is closed and opened again', async function (this: Scenario) {
  await this.context.close();
  await this.open(this.contextOptions);
});

Given(/^(a|no) draft$/, async function (this: Scenario, which) {
  this.noteStart();
  this.draft = which === 'a' ? await this.context.draft() : undefined;
});

When(/^I (try to )?(commit|discard) the draft$/, function (this: Scenario, tries, action: 'commit' | 'discard') {
  return this.act(Boolean(tries), () => this.draft![action]());
});

When('{I} write {text} to {path}', function (this: Scenario, isTrying, text, path) {
  return this.act(isTrying, () => this.target.write(path, text));
});

When('I try to read {path}', function (this: Scenario, path) {
  return this.attempt(() => this.target.read(path));
});

Then('reading {path} gives {text}', async function (this: Scenario, path, text) {
  assert.equal(String(await this.target.read(path)), text);
});

/** Later steps can name what it found: {isolation}, {unenforced}, {python} and {node}. */
When('I ask the executor for a diagnosis', async function (this: Scenario) {
  const diagnosis = await this.executor.diagnose();
  const { isolation, unenforced, interpreters } = diagnosis;
  this.of(Subjects).set('diagnosis', diagnosis);
  Object.assign(this.names, interpreters, { isolation, unenforced: JSON.stringify(unenforced) });
});
