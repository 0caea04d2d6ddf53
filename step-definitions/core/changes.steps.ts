import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { Given, Then, When } from '@cucumber/cucumber';
import { describeTree } from '../support/trees.js';
import type { Scenario } from '../support/world.js';

const OTHER_USER = 4321;

Given('the host writes {string} when the tool calls host.meanwhile\\()', function (this: Scenario, paths) {
  this.call.functions = { meanwhile: () => paths.split(', ').forEach((path: string) => this.write(path, 'host')) };
});

Given(
  'the host moves {string} to {string} when the tool calls host.meanwhile\\()',
  function (this: Scenario, from, to) {
    const meanwhile = () => {
      if (fs.existsSync(this.locate(to))) fs.renameSync(this.locate(to), this.locate('{outside}/backup'));
      fs.renameSync(this.locate(from), this.locate(to));
    };
    this.call.functions = { meanwhile };
  },
);

Given('the sandbox belongs to another user, who keeps it private', function (this: Scenario) {
  execFileSync('chown', ['-R', `${OTHER_USER}:${OTHER_USER}`, this.sandboxDir]);
  execFileSync('chmod', ['-R', 'go=', this.sandboxDir]);
});

Given('the sandbox is a git repository', function (this: Scenario) {
  const script =
    'git init -q && git add . && git -c user.name=test -c user.email=test@example.invalid commit -qm start';
  execFileSync('sh', ['-c', script], { cwd: this.sandboxDir });
});

Given('a draft', async function (this: Scenario) {
  this.noteStart();
  this.draft = await this.context.draft();
});

When('the host removes {string}', function (this: Scenario, path) {
  fs.rmSync(this.locate(path));
});

When('the host replaces the whole folder {string}', function (this: Scenario, path) {
  fs.rmSync(this.locate(path), { recursive: true });
  fs.mkdirSync(this.locate(path));
});

When('a tool writes {string} and {string}', async function (this: Scenario, first, second) {
  const code =
    'import os\nfor path in input_data:\n    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)\n    open(path, "w")';
  await this.execute({ code }, { input: [first, second] });
});

When('a tool makes {int} names', { timeout: 600_000 }, async function (this: Scenario, input) {
  // Hard links, which cost a fraction of new files.
  const code =
    'import os\nfor n in range(input_data): os.link(str(n - n % 50000), str(n)) if n % 50000 else open(str(n), "w").close()';
  await this.execute({ code }, { input });
});

When(/^I write "(.*)" to "(.*)"$/, async function (this: Scenario, text, path) {
  await (this.draft ?? this.context).write(path, text);
});

When(/^I (try to )?(commit|discard) the draft$/, async function (this: Scenario, tries, action) {
  await (tries ? this.attempt(() => this.draft[action]()) : this.draft[action]());
});

Then('reading {string} gives {string}', async function (this: Scenario, path, text) {
  assert.equal(String(await (this.draft ?? this.context).read(path)), text);
});

Then(/^reading (?:"([^"]*)"|a FIFO) throws "(.*)"$/, async function (this: Scenario, path, code) {
  if (!path) execFileSync('mkfifo', [this.locate('pipe')]);
  await assert.rejects((this.draft ?? this.context).read(path ?? 'pipe'), { code });
});

Then(/^reading or writing (.*) throws "(.*)"$/, async function (this: Scenario, paths, code) {
  for (const [, path] of this.expand(paths).matchAll(/"(.*?)"/g)) {
    await assert.rejects((this.draft ?? this.context).read(path), { code });
    await assert.rejects((this.draft ?? this.context).write(path, 'x'), { code });
  }
});

Then("the draft's changes are {string}", async function (this: Scenario, changes) {
  assert.equal((await this.draft.changes()).map(({ kind, path }: any) => `${kind} ${path}`).join(', '), changes);
});

Then("the draft's diff contains {string}", async function (this: Scenario, text) {
  assert.ok((await this.draft.diff()).includes(text));
});

Then('no file has changed', function (this: Scenario) {
  assert.deepEqual(this.describeFiles(), this.before.files);
});

Then('the tree is as it was at first', function (this: Scenario) {
  assert.deepEqual(describeTree(this.sandboxDir), this.before.tree);
});

Then('{string} has the mode {int}', function (this: Scenario, path, mode) {
  assert.equal((fs.statSync(this.locate(path)).mode & 0o7777).toString(8), String(mode));
});

Then('every file still belongs to that user', function (this: Scenario) {
  const owners = (fs.readdirSync(this.sandboxDir, { recursive: true }) as string[]).map((path) =>
    fs.statSync(join(this.sandboxDir, path)),
  );
  assert.deepEqual(new Set(owners.flatMap(({ uid, gid }) => [uid, gid])), new Set([OTHER_USER]));
});

Then(
  'a tool finds the same copy of {string} in a second call, and under a new executor and context',
  async function (this: Scenario, input) {
    const tool = { code: 'import os; return str(os.stat(input_data).st_ctime_ns)' };
    const { value } = await this.execute(tool, { input });
    assert.notEqual(value, String(fs.statSync(this.locate(input), { bigint: true }).ctimeNs));
    assert.equal((await this.execute(tool, { input })).value, value);
    await this.executor.close();
    const result = await this.createExecutor().execute(tool, await this.open(this.contextOptions), { input });
    assert.equal(result.success && result.value, value);
  },
);

Then(
  '{string} takes less than 1 MiB of disk, and has the digest that was reported',
  async function (this: Scenario, path) {
    assert.ok(fs.statSync(this.locate(path)).blocks * 512 < 2 ** 20);
    const hash = createHash('sha256');
    for await (const chunk of fs.createReadStream(this.locate(path), { highWaterMark: 2 ** 20 })) hash.update(chunk);
    assert.equal(hash.digest('hex'), this.result.changes[0].sha256);
  },
);
