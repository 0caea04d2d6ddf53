import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { defineParameterType, Then } from '@cucumber/cucumber';
import type { TurnResult } from 'inline-tool-executor/harness';
import { assertLike, show } from '../support/matching.js';
import { waitFor } from '../support/processes.js';
import { PROJECT, type Scenario } from '../support/world.js';
import type { Callback } from './callback.js';
import { Rig } from './rig.js';
import { isRunning } from './turn.steps.js';

defineParameterType({
  name: 'callback',
  regexp: /the \w+ hook|the host tool "\w+"|confirmWrite/,
  useForSnippets: false,
  transformer(this: Scenario, title) {
    return this.of(Rig).findCallback(title);
  },
});

Then('the turn stops as {string}', function (this: Scenario, reason) {
  const { stopReason, problems, outcomes } = this.of(Rig).turn;
  assert.equal(stopReason, reason, show({ stopReason, problems, outcomes }));
});

Then("the turn's outcomes are {string}", function (this: Scenario, expected) {
  const { outcomes, problems } = this.of(Rig).turn;
  const spelt = outcomes.map(({ kind, reason }) => (reason ? `${kind}:${reason}` : kind));
  assert.equal(spelt.join(', '), expected, show({ outcomes, problems }));
});

Then("the turn's {word} is/are like {data}", function (this: Scenario, field: keyof TurnResult, expected) {
  assertLike(this.of(Rig).turn[field], expected);
});

Then("the turn's text is:", function (this: Scenario, text) {
  assert.equal(this.of(Rig).turn.text, text);
});

Then(/^the model is sent result (\d+) (as|like) (.+)$/, function (this: Scenario, number, how, expected) {
  const { text } = findSentResults(this)[number - 1];
  if (how === 'as') assert.deepEqual(JSON.parse(text), this.parse(expected));
  else assertLike(JSON.parse(text), this.parse(expected));
  const contents = this.of(Rig).turns.flatMap(({ outcomes }) => outcomes.map(({ content }) => JSON.stringify(content)));
  assert.ok(contents.includes(JSON.stringify(JSON.parse(text))), 'No outcome holds what the model was sent.');
});

Then('the model is sent no result over 12,000 characters', function (this: Scenario) {
  const lengths = findSentResults(this).map(({ text }) => text.length);
  assert.ok(lengths.length > 0 && Math.max(...lengths) <= 12_000, `The lengths are [${lengths}].`);
});

Then('the pages that the model read add up to what the tool printed', function (this: Scenario) {
  const pages = findSentResults(this).flatMap(({ text }): string => JSON.parse(text).text ?? []);
  assert.ok(pages.length > 1);
  assert.ok(pages.join('') === this.result.stdout, 'The pages differ from the output.');
  for (const page of pages) assert.doesNotMatch(page, /\p{Surrogate}/u);
});

Then(
  /^the model's (?:(first|last) request|request to reflect) is like (.+)$/,
  function (this: Scenario, which, expected) {
    const { requests } = this.of(Rig).server[which ? 'answer' : 'reflect'];
    assertLike(requests.at(which === 'last' ? -1 : 0), this.parse(expected));
  },
);

Then(/^the model is (first|last) offered "(.*)"$/, function (this: Scenario, which, names) {
  const { tools } = this.of(Rig).server.answer.requests.at(which === 'last' ? -1 : 0)!;
  assert.equal(tools.map(({ name }) => name).join(', '), names);
});

Then('the model gets {int} request(s) and {int} request(s) to reflect', function (this: Scenario, steps, reflections) {
  const { answer, reflect } = this.of(Rig).server;
  assert.deepEqual([answer.requests.length, reflect.requests.length], [steps, reflections]);
});

Then('the request to the model is dropped', async function (this: Scenario) {
  const { server } = this.of(Rig);
  assert.equal(server.stalled, 1);
  await waitFor(() => server.dropped === 1);
});

Then(/^(?:the tools ran as "(.+)"|no tool ran)$/, function (this: Scenario, expected) {
  const waves = this.of(Rig).waves.map((names) => names.join(' + '));
  assert.equal(waves.join(', '), expected ?? '');
});

Then('the sandbox gave the tool more than {int} and at most {int} ms', function (this: Scenario, least, most) {
  const timeoutMs = Number(this.of(Rig).executed.at(-1)?.limits?.timeoutMs);
  assert.ok(timeoutMs > least && timeoutMs <= most, `${timeoutMs} ms`);
});

Then(/^the turn's calls soon end(?:, and leave no process named "(.*)")?$/, async function (this: Scenario, name) {
  assert.ok(this.of(Rig).executed.length > 0, 'No call reached the executor.');
  if (name) await waitFor(() => !isRunning(this.expand(name)), 5000);
  await waitFor(() => this.of(Rig).running.size === 0, 20_000);
});

Then(
  /^(the \w+ hook|confirmWrite|the host tool "\w+") was (?:never called|called with (.+))$/,
  function (this: Scenario, title, inputs) {
    assertLike(this.of(Rig).findCallback(title).inputs, this.parse(`[${inputs ?? ''}]`));
  },
);

Then('{callback} had returned {data} when the turn ended', ({ answers }: Callback, answer) => {
  assert.deepEqual(answers, [answer]);
});

Then('once {callback} has finished, the turn is as it was when it ended', async function (this: Scenario, callback) {
  const rig = this.of(Rig);
  await waitFor(() => callback.finished > 0 && rig.running.size === 0);
  await setTimeout(100);
  assert.equal(JSON.stringify(rig.turn), rig.turnAtItsEnd);
});

Then(/^the last two turns have (the same|different) prompt hash(?:es)?$/, function (this: Scenario, how) {
  const [first, second] = this.of(Rig).turns.slice(-2);
  assert.match(second.promptHash, /^[0-9a-f]{64}$/);
  assert.equal(first.promptHash === second.promptHash, how === 'the same');
});

Then("the turn's outcomes and decision cannot be changed", function (this: Scenario) {
  const { outcomes, decision } = this.of(Rig).turn;
  for (const part of [outcomes[0], outcomes[0].content, decision.toolsUsed]) {
    assert.ok(typeof part === 'object' && Object.isFrozen(part), show(part));
  }
});

Then("the turn's decision has the fields of the sample {path}", function (this: Scenario, name) {
  const describe = (text: string) =>
    JSON.parse(text, (key, value) => (typeof value === 'object' || key === 'version' ? value : typeof value));
  const sample = fs.readFileSync(join(PROJECT, 'features/samples/harness', name), 'utf8');
  assert.deepEqual(describe(JSON.stringify(this.of(Rig).turn.decision)), describe(sample));
});

Then("the context's record of {path} has the error {path}", function (this: Scenario, name, code) {
  assert.equal(this.context.tracker.records.find(({ toolName }) => toolName === name)?.errorCode, code);
});

function findSentResults(scenario: Scenario) {
  const { messages } = scenario.of(Rig).server.answer.requests.at(-1)!;
  return messages.filter(({ role }) => role === 'tool');
}
