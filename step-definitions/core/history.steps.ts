import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { Given, Then, When } from '@cucumber/cucumber';
import { describeTree } from '../support/trees.js';
import { PROJECT, type Scenario } from '../support/world.js';

async function findLastCommit({ context }: Scenario) {
  return (await context.tracker.history()).at(-1)!.id;
}

Given('two files of 600 MB', function (this: Scenario) {
  for (const name of ['huge1', 'huge2']) fs.truncateSync(this.write(name, ''), 600e6);
});

Given('the directory and the journal of the sample {string}', function (this: Scenario, name) {
  const sample = join(PROJECT, 'features/samples', name);
  this.journal = join(
    this.names.state,
    'sandboxes',
    createHash('sha256').update(this.sandboxDir).digest('hex').slice(0, 32),
  );
  fs.cpSync(join(sample, 'directory'), this.sandboxDir, { recursive: true });
  fs.cpSync(join(sample, 'journal'), this.journal, { recursive: true });
  // A checkout's modes follow its user's umask, and the record's do not.
  for (const file of fs.readdirSync(this.sandboxDir)) fs.chmodSync(this.locate(file), 0o644);
});

Given(/^its record has (.*) in place of (.*)$/, function (this: Scenario, to, from) {
  const record = join(this.journal, 'commits', fs.readdirSync(join(this.journal, 'commits'))[0]);
  fs.writeFileSync(record, fs.readFileSync(record, 'utf8').replace(from, to));
});

When('I revert the last commit', async function (this: Scenario) {
  await this.context.tracker.revert(await findLastCommit(this));
});

When('I try to revert commit {int}', async function (this: Scenario, number) {
  const { tracker } = this.context;
  await this.attempt(async () => tracker.revert((await tracker.history())[number - 1].id));
});

Then('the history is {string}', async function (this: Scenario, names) {
  assert.equal((await this.context.tracker.history()).map(({ toolName }) => toolName).join(', '), names);
});

Then("the last commit's diff contains {string}", async function (this: Scenario, text) {
  const diff = await this.context.tracker.diff(await findLastCommit(this));
  assert.ok(diff.includes(text), diff);
});

Then('git apply turns the tree as it was into the tree as it is', async function (this: Scenario) {
  const id = await findLastCommit(this);
  const [input, after] = [await this.context.tracker.diff(id), describeTree(this.sandboxDir)];
  await this.context.tracker.revert(id);
  assert.deepEqual(describeTree(this.sandboxDir), this.before.tree);
  execFileSync('git', ['apply', '--whitespace=nowarn'], { cwd: this.sandboxDir, input });
  assert.deepEqual(describeTree(this.sandboxDir), after);
});
