import assert from 'node:assert/strict';
import { Then } from '@cucumber/cucumber';
import { InlineToolError, type Invocation } from 'inline-tool-executor';
import { assertContains, assertSays, show } from '../support/matching.js';
import type { Scenario } from '../support/world.js';

Then('the call succeeds', function (this: Scenario) {
  requireSuccess(this);
});

Then('the call returns {data}', function (this: Scenario, value) {
  assert.deepEqual(requireSuccess(this).value, value);
});

Then('the call prints {text}', function (this: Scenario, text) {
  assert.equal(requireSuccess(this).stdout.replace(/\n$/, ''), text);
});

Then(/^the call fails with "([\w-]+)"(?: and says "(.*)")?$/, function (this: Scenario, code, words) {
  const { success, error } = this.result;
  assert.deepEqual([success, error?.code], [false, code], show(this.result));
  if (words) assertContains(error!.message, this.expand(words));
});

Then('the call fails for its memory, or for hiding it', function (this: Scenario) {
  const { error } = this.result;
  assert.ok(error?.limit === 'maxMemoryBytes' || error?.message.includes('hides'), show(this.result));
});

Then(/^it throws "([\w-]+)"(?: and says "(.*)")?$/, function (this: Scenario, code, words) {
  assert.ok(this.thrown instanceof InlineToolError, `It threw ${this.thrown}.`);
  assert.equal(this.thrown.code, code, this.thrown.message);
  if (words) assertSays(this.thrown.message, this.expand(words));
});

Then(/^the (draft's )?changes are "([^]*)"$/, async function (this: Scenario, isOfDraft, expected) {
  const changes = isOfDraft ? await this.draft!.changes() : this.result.changes;
  const listed = changes.map(({ kind, path }) => `${kind} ${path}`).join(', ');
  assert.equal(listed, expected, show(isOfDraft ? changes : this.result));
});

Then('the result is plain JSON', function (this: Scenario) {
  assert.deepEqual(JSON.parse(JSON.stringify(this.result)), this.result);
});

Then("the traceback's frames are {text}", function (this: Scenario, frames) {
  const found = [...this.result.error!.traceback!.matchAll(/^ +(?:File "(.*)", line |at (?:.* \()?(.*?):)(\d+)/gm)];
  assert.equal(found.map(([, python, node, line]) => `${python ?? node}:${line}`).join(', '), frames);
});

Then("the tracker's records are {data}", function (this: Scenario, expected: Partial<Invocation>[]) {
  const { records } = this.context.tracker;
  assert.deepEqual(
    records,
    expected.map((fields, index) => ({ ...records[index], ...fields, id: this.results[index].id })),
  );
});

function requireSuccess({ result }: Scenario) {
  assert.ok(result.success, show(result));
  return result;
}
