import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { Then } from '@cucumber/cucumber';
import { waitFor } from '../support/processes.js';
import { PROJECT, type Scenario } from '../support/world.js';
import { assertMatches, type Rig, rigOf } from './rig.js';
import { isRunning } from './turn.steps.js';

function then(pattern: RegExp, check: (rig: Rig, scenario: Scenario, ...words: any[]) => unknown) {
  const step = async function (this: Scenario, ...words: unknown[]) {
    await check(await rigOf(this), this, ...words);
  };
  Then(pattern, Object.defineProperty(step, 'length', { value: Math.max(0, check.length - 2) }));
}

const sentResults = ({ server }: Rig) => server.requests.at(-1)!.messages.filter(({ role }) => role === 'tool');

then(/^the turn stops as "(.*)"$/, ({ turn }, _, reason) =>
  assert.equal(turn.stopReason, reason, JSON.stringify([turn.problems, turn.outcomes])),
);

then(/^the turn's outcomes are "(.*)"$/, ({ turn }, _, expected) => {
  const spelt = turn.outcomes.map(({ kind, reason }: any) => (reason ? `${kind}:${reason}` : kind));
  assert.equal(spelt.join(', '), expected, JSON.stringify([turn.outcomes, turn.problems]).slice(0, 3000));
});

then(/^the turn's (\w+) (?:is|are) like (.+)$/, ({ turn }, scenario, field, expected) =>
  assertMatches(turn[field], scenario.parse(expected)),
);

then(/^the turn's text is:$/, ({ turn }, _, text) => assert.equal(turn.text, text));

then(/^the turn is refused with "(.*)"$/, (_, { thrown }, message) =>
  assertMatches(thrown, { name: 'InlineToolError', code: 'invalid-option', message }, thrown.stack),
);

then(/^the model is sent result (\d+) (as|like) (.+)$/, (rig, scenario, number, how, expected) => {
  const sent = JSON.parse(sentResults(rig)[number - 1].text);
  (how === 'as' ? assert.deepEqual : assertMatches)(sent, scenario.parse(expected));
  assert.ok(
    rig.turns.some(({ outcomes }) =>
      outcomes.some(({ content }: any) => JSON.stringify(content) === JSON.stringify(sent)),
    ),
  );
});

then(/^the model is sent an image with result (\d+)$/, (rig, _, number) =>
  assertMatches(sentResults(rig)[number - 1].blocks, [{ type: 'text' }, { type: 'image' }]),
);

then(/^the model is sent no result over 12,000 characters$/, (rig) => {
  assert.ok(sentResults(rig).length > 0);
  for (const { text } of sentResults(rig)) assert.ok(text.length <= 12_000, `${text.length} characters`);
});

then(/^the pages that the model read add up to `(.*)`$/, async (rig, _, code) => {
  const pages = sentResults(rig).flatMap(({ text }) => JSON.parse(text).text ?? []);
  assert.ok(pages.length > 1);
  assert.ok(pages.join('') === (await rig.evaluate(code)), 'the pages differ from the output');
  for (const page of pages) assert.doesNotMatch(page, /\p{Surrogate}/u);
});

then(/^the model's (first|last) request is like (.+)$/, ({ server }, scenario, which, expected) =>
  assertMatches(server.requests.at(which === 'first' ? 0 : -1), scenario.parse(expected)),
);

then(/^the model is (first|last) offered "(.*)"$/, ({ server }, _, which, names) =>
  assert.equal(
    server.requests
      .at(which === 'first' ? 0 : -1)!
      .tools.map(({ name }) => name)
      .join(', '),
    names,
  ),
);

then(/^the model gets (\d+) requests? and (\d+) requests? to reflect$/, ({ server }, _, steps, reflections) =>
  assert.deepEqual([server.requests.length, server.reflectionRequests.length], [steps, reflections]),
);

then(/^the request to reflect is like (.+)$/, ({ server }, scenario, expected) =>
  assertMatches(server.reflectionRequests[0], scenario.parse(expected)),
);

then(/^the request to the model is dropped$/, async ({ server }) => {
  assert.ok(server.requests.length > 0);
  await waitFor(() => server.stalled === 0);
});

then(/^the sandbox ran "(.*)"$/, ({ executor }, _, waves) =>
  assert.equal(executor.waves.map((wave) => wave.join(' + ')).join(', '), waves),
);

then(/^the sandbox gave the tool more than (\d+) and at most (\d+) ms$/, ({ executor }, _, least, most) => {
  const { timeoutMs } = executor.given.at(-1).limits;
  assert.ok(timeoutMs > least && timeoutMs <= most, `${timeoutMs} ms`);
});

then(/^no process is named "(.*)"$/, (_, scenario, name) => waitFor(() => !isRunning(scenario.expand(name)), 5000));

then(/^the host's notes are like (.+)$/, ({ notes }, scenario, expected) =>
  assertMatches(notes, scenario.parse(expected)),
);

then(/^once the host has noted "(\w+)", the turn is as it was when it ended$/, async (rig, _, name) => {
  await waitFor(() => name in rig.notes);
  await Promise.allSettled(rig.executor.running);
  await new Promise((resolve) => setTimeout(resolve, 100));
  assert.equal(JSON.stringify(rig.turn), rig.notes.turnAtItsEnd);
});

then(/^the turn's calls have all ended$/, ({ executor }) => Promise.allSettled(executor.running));

then(/^the directory holds (\d+) files as the turn ends$/, ({ notes }, _, count) => assert.equal(notes.files, count));

then(/^the turn made these commits: "(.*)"$/, async (_, { context }, names) =>
  assert.equal((await context.tracker.history()).map(({ toolName }) => toolName).join(', '), names),
);

then(/^the turn's draft holds "(.*)" with "(.*)"$/, async (_, { draft }, path, text) =>
  assert.equal(String(await draft.read(path)), text),
);

then(/^the last two turns have (the same|different) prompt hash(?:es)?$/, ({ turns }, _, how) => {
  const [first, second] = turns.slice(-2).map(({ promptHash }) => promptHash);
  assert.match(second, /^[0-9a-f]{64}$/);
  assert.equal(first === second, how === 'the same');
});

then(/^the turn's outcomes and decision cannot be changed$/, ({ turn }) => {
  assert.throws(() => (turn.outcomes[0].kind = 'failure'), TypeError);
  assert.throws(() => (turn.outcomes[0].content.value = 0), TypeError);
  assert.throws(() => turn.decision.toolsUsed.push('other'), TypeError);
});

then(/^the turn's decision has the fields of the sample "(.*)"$/, ({ turn }, _, name) => {
  const describe = (text: string) =>
    JSON.parse(text, (key, value) => (typeof value === 'object' || key === 'version' ? value : typeof value));
  const sample = fs.readFileSync(join(PROJECT, 'features/samples/harness', name), 'utf8');
  assert.deepEqual(describe(JSON.stringify(turn.decision)), describe(sample));
});

then(/^the context's record of "(.*)" has the error "(.*)"$/, (_, { context }, name, code) =>
  assert.equal(context.tracker.records.find(({ toolName }) => toolName === name)?.errorCode, code),
);
