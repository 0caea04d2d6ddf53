import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Given, Then, When } from '@cucumber/cucumber';
import { ArtifactStore } from 'inline-tool-executor/harness';
import { assertLike } from '../support/matching.js';
import { defineChoice } from '../support/parameters.js';
import { waitFor } from '../support/processes.js';
import { PROJECT, type Scenario } from '../support/world.js';
import { Rig } from './rig.js';

const SAMPLE = 'art_0123456789abcdef0123456789abcdef';
const storeOf = (scenario: Scenario) => scenario.of(Rig).options.artifacts as ArtifactStore;

Given(/^(I try to open )?an artifact store(?: with (\{.*\}))?$/, async function (this: Scenario, mayFail, options) {
  const dir = (this.names.artifacts = join(this.folder, 'artifacts'));
  const open = async () => {
    this.of(Rig).options.artifacts = await ArtifactStore.open({ dir, ...this.parse<object>(options ?? '{}') });
  };
  await (mayFail ? this.attempt(open) : open());
});

Given(
  'the artifact {string} of conversation {string} with {string}',
  async function (this: Scenario, name, conversationId, text) {
    this.names[name] = await storeOf(this).save(text, { conversationId });
  },
);

defineChoice<(file: string, text: string, scenario: Scenario) => unknown>('artifactForm', {
  'as it was written': (file, text) => fs.writeFileSync(file, text),
  'with a byte order mark and CRLF': (file, text) => fs.writeFileSync(file, `\ufeff${text.replace('\n', '\r\n')}`),
  'from a later version': (file, text) => fs.writeFileSync(file, text.replace('"version":1', '"version":2')),
  'cut short': (file, text) => fs.writeFileSync(file, text.slice(0, 20)),
  'as a link to a file outside': (file, text, scenario) =>
    fs.symlinkSync(scenario.write('{outside}/secret.txt', text), file),
  'as a FIFO': (file) => execFileSync('mkfifo', [file]),
  'beside the store': (_, text, scenario) => scenario.write(`{folder}/${SAMPLE}.txt`, text),
});

Given('the sample artifact, {artifactForm}', function (this: Scenario, save) {
  const text = fs.readFileSync(join(PROJECT, 'features/samples/harness', `${SAMPLE}.txt`), 'utf8');
  save(join(this.names.artifacts, `${SAMPLE}.txt`), text, this);
  this.names.sample = SAMPLE;
});

When(/^(\d+) ms pass(, by the process's clock alone)?$/, async function (this: Scenario, ms, isSkipped) {
  await (isSkipped ? this.of(Rig).skipMs(ms) : setTimeout(ms));
});

Then(
  /^the artifact store's (read|stats|removeConversation|removeExpired)\((.*)\) gives (.+)$/,
  async function (this: Scenario, method: Exclude<keyof ArtifactStore, 'save'>, argument, expected) {
    const giving = storeOf(this)[method](this.parse<string>(argument) ?? undefined);
    assertLike(await giving.catch(({ code, message }) => ({ code, message })), this.parse(expected));
  },
);

Then("the artifact store's folder holds {int} file(s)", function (this: Scenario, count) {
  assert.equal(fs.readdirSync(this.names.artifacts).length, count);
});

Then('the file of the artifact {path} soon goes', async function (this: Scenario, id) {
  assert.match(id, /^art_/);
  await waitFor(() => !fs.existsSync(join(this.names.artifacts, `${id}.txt`)));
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
