// A relative path is in the sandbox.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { Given, Then } from '@cucumber/cucumber';
import { assertContains } from '../support/matching.js';
import { describeTree } from '../support/trees.js';
import type { Scenario } from '../support/world.js';
import './saved-forms.js';

Given(/^the file "([^"]*)" with "([^]*)"$/, function (this: Scenario, path, text) {
  this.write(path, text);
});

Given('the file {path}:', function (this: Scenario, path, text) {
  this.write(path, `${this.expand(text)}\n`);
});

Given('the link {path} to {path}', function (this: Scenario, path, target) {
  fs.mkdirSync(this.sandboxDir, { recursive: true });
  fs.symlinkSync(target, this.locate(path));
});

Given('{path} is saved {savedForm}', function (this: Scenario, path, save) {
  this.write(path, save(fs.readFileSync(this.locate(path), 'utf8')));
});

Then(/^"([^"]*)" (holds|contains) "([^]*)"$/, function (this: Scenario, path, verb, text) {
  const content = fs.readFileSync(this.locate(path), 'utf8');
  if (verb === 'holds') assert.equal(content, text);
  else assertContains(content, text);
});

Then('{path} does not exist', function (this: Scenario, path) {
  assert.equal(fs.lstatSync(this.locate(path), { throwIfNoEntry: false }), undefined);
});

Then('the sandbox holds only {text}', function (this: Scenario, paths) {
  assert.equal(fs.readdirSync(this.sandboxDir, { recursive: true }).sort().join(', '), paths);
});

/** In the sandbox or outside it, times included. */
Then('no file has changed', function (this: Scenario) {
  assert.deepEqual(this.describeFiles(), this.before?.files);
});

Then('the tree is as it was at first', function (this: Scenario) {
  assert.deepEqual(describeTree(this.sandboxDir), this.before?.tree);
});

Then(
  '{path} takes less than 1 MiB of disk, and has the digest that was reported',
  async function (this: Scenario, path) {
    assert.ok(fs.statSync(this.locate(path)).blocks * 512 < 2 ** 20);
    const hash = createHash('sha256');
    for await (const chunk of fs.createReadStream(this.locate(path), { highWaterMark: 2 ** 20 })) hash.update(chunk);
    assert.equal(hash.digest('hex'), this.result.changes[0].sha256);
  },
);
