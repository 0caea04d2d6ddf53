import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Given, Then, When } from '@cucumber/cucumber';
import { waitFor } from '../support/processes.js';
import { PROJECT, type Scenario } from '../support/world.js';
import { assertMatches, rigOf } from './rig.js';

const SAMPLE = 'art_0123456789abcdef0123456789abcdef';
const storeOf = async (scenario: Scenario) => (await rigOf(scenario)).options.artifacts;

async function open(scenario: Scenario, options: object) {
  const { ArtifactStore } = await import('inline-tool-executor/harness');
  scenario.names.artifacts = join(scenario.folder, 'artifacts');
  (await rigOf(scenario)).options.artifacts = await ArtifactStore.open({ dir: scenario.names.artifacts, ...options });
}

Given(/^an artifact store(?: with (\{.*\}))?$/, async function (this: Scenario, options) {
  await open(this, this.parse(options ?? '{}'));
});

Given(
  /^the artifact "(\w+)" of conversation "(.*)" with "(.*)"$/,
  async function (this: Scenario, name, conversationId, text) {
    this.names[name] = await (await storeOf(this)).save(text, { conversationId });
  },
);

Given(/^the sample artifact, (.*)$/, function (this: Scenario, form) {
  const text = fs.readFileSync(join(PROJECT, 'features/samples/harness', `${SAMPLE}.txt`), 'utf8');
  const file = join(this.names.artifacts, `${SAMPLE}.txt`);
  const makers: Record<string, () => unknown> = {
    'as it was written': () => fs.writeFileSync(file, text),
    'with a byte order mark and CRLF': () => fs.writeFileSync(file, `\ufeff${text.replace('\n', '\r\n')}`),
    'from a later version': () => fs.writeFileSync(file, text.replace('"version":1', '"version":2')),
    'cut short': () => fs.writeFileSync(file, text.slice(0, 20)),
    'as a link to a file outside': () => fs.symlinkSync(this.write('{outside}/secret.txt', text), file),
    'as a FIFO': () => execFileSync('mkfifo', [file]),
    'beside the store': () => this.write(`{folder}/${SAMPLE}.txt`, text),
  };
  makers[form]();
  this.names.sample = SAMPLE;
});

Given("the artifact store's folder is replaced by a file", function (this: Scenario) {
  fs.rmSync(this.names.artifacts, { recursive: true });
  fs.writeFileSync(this.names.artifacts, '');
});

When('the artifact store has been open for another minute', async function (this: Scenario) {
  (await rigOf(this)).skipMs(60_000);
});

Then('the file of the artifact {string} soon goes', async function (this: Scenario, id) {
  await waitFor(() => !fs.readdirSync(this.names.artifacts).includes(`${this.expand(id)}.txt`));
});

When('the artifacts are {int} ms older', (ms) => setTimeout(ms));

Then(/^the artifact store's (\w+)\((.*)\) gives (.+)$/, async function (this: Scenario, method, args, expected) {
  const store = await storeOf(this);
  const given = await store[method](...this.parse(`[${args}]`)).catch(({ code, message }: any) => ({ code, message }));
  assertMatches(given, this.parse(expected));
});

Then(
  /^opening an artifact store with (\{.*\}) is refused with "(.*)"$/,
  async function (this: Scenario, options, message) {
    const thrown = await open(this, this.parse(options)).catch((error) => error);
    assertMatches(thrown, { code: 'invalid-option', message }, thrown?.stack);
  },
);

Then(/^the artifact store's folder holds (\d+) files?$/, function (this: Scenario, count) {
  assert.equal(fs.readdirSync(this.names.artifacts).length, count);
});

Then("the artifact is its owner's alone, and lasts for an hour", function (this: Scenario) {
  const file = join(this.names.artifacts, fs.readdirSync(this.names.artifacts)[0]);
  assert.deepEqual(
    [this.names.artifacts, file].map((path) => fs.statSync(path).mode & 0o777),
    [0o700, 0o600],
  );
  const { createdAt, expiresAt } = JSON.parse(fs.readFileSync(file, 'utf8').split('\n')[0]);
  assert.equal(Date.parse(expiresAt) - Date.parse(createdAt), 3_600_000);
});
