import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { Given, Then, When } from '@cucumber/cucumber';
import { assertContains } from '../support/matching.js';
import { describeTree } from '../support/trees.js';
import { PROJECT, type Scenario } from '../support/world.js';

/** Later steps can name the {journal}. */
Given('the directory and the journal of the sample {path}', function (this: Scenario, name) {
  const sample = join(PROJECT, 'features/samples', name);
  const key = createHash('sha256').update(this.sandboxDir).digest('hex').slice(0, 32);
  this.names.journal = join(this.names.state, 'sandboxes', key);
  fs.cpSync(join(sample, 'directory'), this.sandboxDir, { recursive: true });
  fs.cpSync(join(sample, 'journal'), this.names.journal, { recursive: true });
  // A checkout's modes follow its user's umask, and the record's do not.
  for (const file of fs.readdirSync(this.sandboxDir)) fs.chmodSync(this.locate(file), 0o644);
});

When(
  /^I (try to )?(revert|diff) the (first|last) commit$/,
  function (this: Scenario, tries, action: 'revert' | 'diff', which) {
    return this.act(Boolean(tries), async () => this.context.tracker[action](await findCommit(this, which)));
  },
);

Then('the history is {text}', async function (this: Scenario, names) {
  assert.equal((await this.context.tracker.history()).map(({ toolName }) => toolName).join(', '), names);
});

Then(/^the (draft|last commit)'s diff contains "(.*)"$/, async function (this: Scenario, whose, text) {
  const diff = whose === 'draft' ? this.draft!.diff() : this.context.tracker.diff(await findCommit(this, 'last'));
  assertContains(await diff, text);
});

Then('git apply turns the tree as it was into the tree as it is', async function (this: Scenario) {
  const id = await findCommit(this, 'last');
  const [input, after] = [await this.context.tracker.diff(id), describeTree(this.sandboxDir)];
  await this.context.tracker.revert(id);
  assert.deepEqual(describeTree(this.sandboxDir), this.before?.tree);
  execFileSync('git', ['apply', '--whitespace=nowarn'], { cwd: this.sandboxDir, input });
  assert.deepEqual(describeTree(this.sandboxDir), after);
});

async function findCommit({ context }: Scenario, which: string) {
  return (await context.tracker.history()).at(which === 'first' ? 0 : -1)!.id;
}
