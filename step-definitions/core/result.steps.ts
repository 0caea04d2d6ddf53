import assert from 'node:assert/strict';
import fs from 'node:fs';
import { Then, When } from '@cucumber/cucumber';
import type { Scenario } from '../support/world.js';

const pick = (object: any, path: string) => path.split('.').reduce((value, key) => value?.[key], object);
const show = (result: any) => JSON.stringify(result, null, 1).slice(0, 4000);

When('I execute the inline tool', async function (this: Scenario) {
  await this.execute();
});

When(/^I run the (python|javascript|typescript|bash) tool `([^]*)`$/, async function (this: Scenario, language, code) {
  await this.execute((this.tool = { language, code: this.expand(code) }));
});

Then('the call succeeds', function (this: Scenario) {
  assert.ok(this.result.success, show(this.result));
});

Then(/^the call returns ([^]+)$/, function (this: Scenario, value) {
  assert.ok(this.result.success, show(this.result));
  assert.deepEqual(this.result.value, this.parse(value));
});

Then(/^the call prints "([^]*)"$/, function (this: Scenario, text) {
  assert.ok(this.result.success, show(this.result));
  assert.equal(this.result.stdout.replace(/\n$/, ''), this.expand(text));
});

Then(/^the call fails with "([\w-]+)"(?: and says "(.*)")?$/, function (this: Scenario, code, words) {
  assert.equal(this.result.error?.code, code, show(this.result));
  assert.equal(this.result.success, false);
  if (words) assert.ok(this.result.error.message.includes(this.expand(words)), show(this.result.error));
});

Then(/^the result's ([\w.]+) is ([^]+)$/, function (this: Scenario, path, value) {
  assert.deepEqual(pick(this.result, path) ?? null, this.parse(value), show(this.result));
});

Then(/^the result's ([\w.]+) (contains|lacks) "(.*)"$/, function (this: Scenario, path, verb, text) {
  assert.equal(pick(this.result, path).includes(this.expand(text)), verb === 'contains', show(this.result));
});

Then(/^the changes are "([^]*)"$/, function (this: Scenario, changes) {
  assert.equal(
    this.result.changes.map(({ kind, path }: any) => `${kind} ${path}`).join(', '),
    changes,
    show(this.result),
  );
});

Then(/^"([^"]*)" holds "([^]*)"$/, function (this: Scenario, path, text) {
  assert.equal(fs.readFileSync(this.locate(path), 'utf8'), text);
});

Then(/^"([^"]*)" does not exist$/, function (this: Scenario, path) {
  assert.equal(fs.lstatSync(this.locate(path), { throwIfNoEntry: false }), undefined);
});

Then(/^the sandbox holds only "(.*)"$/, function (this: Scenario, paths) {
  assert.equal((fs.readdirSync(this.sandboxDir, { recursive: true }) as string[]).sort().join(', '), paths);
});
