import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { Given, Then, When } from '@cucumber/cucumber';
import { capture, createWorkspace, envDiff, loadSuite, snapshot, suiteHash } from 'inline-tool-executor/suite';
import { parse } from 'yaml';
import type { Scenario } from '../support/world.js';
import { assertSays, stateOf } from './state.js';

Given(/^the suite's folder is changed by `(.*)`$/, function (this: Scenario, script) {
  fs.mkdirSync(this.sandboxDir, { recursive: true });
  execFileSync('/bin/sh', ['-ec', this.expand(script)], { cwd: this.sandboxDir });
});

When('I take a snapshot of {string}', async function (this: Scenario, path) {
  stateOf(this).snapshot = await snapshot(this.locate(path));
});

Then(/^envDiff finds "(.*)" in "(.*)"$/, async function (this: Scenario, changes, path) {
  const found = envDiff(stateOf(this).snapshot, await snapshot(this.locate(path)));
  assert.equal(found.map(({ kind, type, path }) => `${kind} ${type} ${path}`).join(', '), changes);
});

Then('a workspace made from {string} is a faithful copy, and goes when closed', async function (this: Scenario, path) {
  const workspace = await createWorkspace(this.locate(path));
  this.defer(() => workspace.close());
  assert.deepEqual(await snapshot(workspace.dir), await snapshot(this.locate(path)));
  await workspace.close();
  assert.equal(fs.existsSync(workspace.dir), false);
});

Then(/^capture of "(.*)" reads "(.*)" and omits (\{.*\})$/, async function (this: Scenario, path, names, omissions) {
  const { files, omitted } = await capture(this.locate(path));
  assert.equal([...files.keys()].join(', '), names);
  for (const [name, bytes] of files) assert.ok(bytes.equals(fs.readFileSync(join(this.locate(path), name))));
  assert.deepEqual([...omitted.keys()], Object.keys(parse(omissions)));
  for (const [name, words] of Object.entries<string>(parse(omissions))) assertSays(omitted.get(name), words);
});

When(/^I call the suite runner's (\w+) with (\[.*\])$/, async function (this: Scenario, name, args) {
  const functions: Record<string, (...given: any[]) => unknown> = { capture, envDiff, snapshot };
  await assert.rejects(
    async () => functions[name](...this.parse(args)),
    (error) => Boolean((this.thrown = error)),
  );
});

When('I load the suite file {string}', async function (this: Scenario, path) {
  stateOf(this).suite = await loadSuite(this.locate(path)).catch((error) => void (this.thrown = error));
});

Then('the suite file is refused with these lines:', function (this: Scenario, lines: string) {
  assert.equal(this.thrown?.code, 'invalid-file');
  const found = this.thrown.message.replaceAll(`${this.sandboxDir}/`, '').split('\n');
  assert.equal(found.length, lines.split('\n').length, found.join('\n'));
  lines.split('\n').forEach((line, index) => assertSays(found[index], line));
});

const SAVINGS: Record<string, (text: string) => string | Buffer> = {
  'with CRLF': (text) => text.replaceAll('\n', '\r\n'),
  'with a BOM': (text) => `\uFEFF${text}`,
  'as UTF-16': (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
  'as Windows-1252': (text) => Buffer.from(text, 'latin1'),
  'as JSON with tabs': (text) => JSON.stringify(parse(text), null, '\t'),
  'with comments and markers': (text) => `\n# A suite\n---\n${text}...\n`,
  'with its numbers in quotes': (text) => text.replace(/(repeats|exit_code, equals): (\d)/g, '$1: "$2"'),
  'with Windows paths': (text) => text.replace(/(skill|fixture|path): \S+/g, (pair) => pair.replaceAll('/', '\\')),
  'with one glob for a list': (text) => text.replace(/writes_only: \[(.*?)\]/, 'writes_only: $1'),
};

Then(/^the suite file reads the same when saved (.*)$/, async function (this: Scenario, how) {
  const text = fs.readFileSync(this.locate('suite.yaml'), 'utf8');
  const saved = SAVINGS[how](text);
  assert.notDeepEqual(Buffer.from(saved), Buffer.from(text));
  const [clean, other] = [await loadSuite(this.locate('suite.yaml')), await loadSuite(this.write('other.yaml', saved))];
  assert.deepEqual(other, clean);
  assert.equal(await suiteHash(other), await suiteHash(clean));
});

Then('the loaded cases are:', function (this: Scenario, cases) {
  assert.ifError(this.thrown);
  assert.deepEqual(JSON.parse(JSON.stringify(stateOf(this).suite.cases)), this.parse(cases));
});
