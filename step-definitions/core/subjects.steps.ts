// Checks on the fields of a result, a diagnosis, a loaded skill and the like. After "is", `null` stands for an absent field.
import assert from 'node:assert/strict';
import { Then } from '@cucumber/cucumber';
import { assertLike, pick, show } from '../support/matching.js';
import { defineChoice } from '../support/parameters.js';
import { Subjects } from '../support/subjects.js';
import type { Scenario } from '../support/world.js';

defineChoice('containsOrLacks', { contains: true, lacks: false });

Then('the {subject} is exactly {fields}', function (this: Scenario, subject, fields) {
  assert.deepEqual(this.of(Subjects).get(subject), fields);
});

Then('the {subject} has {fields}', function (this: Scenario, subject, fields) {
  assertLike(this.of(Subjects).get(subject), fields);
});

Then("the {subject}'s {word} is {data}", function (this: Scenario, subject, path, value) {
  const whole = this.of(Subjects).get(subject);
  assert.deepEqual(pick(whole, path) ?? null, value, show(whole));
});

Then("the {subject}'s {word} {containsOrLacks} {text}", function (this: Scenario, subject, path, isThere, text) {
  const whole = this.of(Subjects).get(subject);
  const field = pick(whole, path);
  assert.ok(typeof field === 'string' || Array.isArray(field), `${path} is no text in ${show(whole)}`);
  assert.equal([field].flat().join('\n').includes(text), isThere, show(whole));
});
