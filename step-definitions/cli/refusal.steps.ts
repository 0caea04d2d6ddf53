import assert from 'node:assert/strict';
import { Then } from '@cucumber/cucumber';
import { InlineToolError } from 'inline-tool-executor';
import type { Scenario } from '../support/world.js';
import { assertSays } from '../support/matching.js';

Then('it is refused as {path}, saying {text}', function (this: Scenario, code, words) {
  assert.ok(this.thrown instanceof InlineToolError, `It threw ${this.thrown}.`);
  assert.equal(this.thrown.code, code, this.thrown.stack);
  assertSays(this.thrown.message, words);
});
