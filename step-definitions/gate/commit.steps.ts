import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { Given, Then, When } from '@cucumber/cucumber';
import { type CommitOutcome, type Feedback, testAndCommit } from 'inline-tool-executor/gate';
import { PROJECT, type Scenario } from '../support/world.js';
import { gateOf, openProject, picture, show } from './state.js';

const SESSIONS = '.aiwg/ralph/debug-memory/sessions';

/** A file whose text is null is deleted. */
async function edit(scenario: Scenario, files: Record<string, string | null>) {
  for (const [path, text] of Object.entries(files)) {
    if (text !== null) await scenario.draft.write(path, text);
    else {
      const result = await scenario.executor.execute({ code: 'import os; os.remove(input_data)' }, scenario.draft, {
        input: path,
      });
      assert.ok(result.success, show(result));
    }
  }
}

/** Only the fields that `wanted` has are compared, but a list must be as long as the one wanted. */
function narrow(actual: any, wanted: any): any {
  if (Array.isArray(actual) && Array.isArray(wanted)) return actual.map((each, index) => narrow(each, wanted[index]));
  if (!actual || !wanted || typeof wanted !== 'object') return actual;
  return Object.fromEntries(Object.keys(wanted).map((key) => [key, narrow(actual[key], wanted[key])]));
}

function assertHas(actual: unknown, wanted: unknown) {
  assert.deepEqual(narrow(actual, wanted), wanted);
}

function assertEnding(outcome: CommitOutcome, status: string, committed: boolean, attempts: string) {
  assert.deepEqual(
    [outcome.status, outcome.committed, outcome.attempts.length],
    [status, committed, Number(attempts)],
    show(outcome),
  );
}

Given(/^a draft for the gate that writes (\{.*\})$/, async function (this: Scenario, files) {
  this.draft = await (await openProject(this)).draft();
  await edit(this, this.parse(files));
});

Given(/^a repair that writes (\{.*\})(?: and says "(.*)")?$/, function (this: Scenario, files, words) {
  gateOf(this).repairs.push(async () => {
    await edit(this, this.parse(files));
    return words ?? undefined;
  });
});

Given('a repair that throws {string}', function (this: Scenario, message) {
  gateOf(this).repairs.push(() => Promise.reject(new Error(message)));
});

Given('the sample debug memory {string}', function (this: Scenario, name) {
  this.write(`${SESSIONS}/${name}`, fs.readFileSync(join(PROJECT, 'features/samples/gate', name)));
});

async function send(scenario: Scenario, options = {}) {
  const gate = gateOf(scenario);
  const repairs = gate.repairs.splice(0);
  const repair = (feedback: Feedback) => repairs[gate.feedback.push(feedback) - 1]?.(feedback) ?? Promise.resolve();
  gate.feedback = [];
  gate.before = picture(scenario.sandboxDir);
  gate.outcome = await testAndCommit(scenario.executor, scenario.draft, {
    ...(repairs.length > 0 && { repair }),
    ...options,
  });
  gate.verdict = gate.outcome.attempts.at(-1)?.verdict as any;
}

When(/^I send the draft through the gate(?: with (\{.*\}))?$/, async function (this: Scenario, options) {
  await send(this, this.parse(options ?? '{}'));
});

When(/^I send the draft through the gate while "(.*)" keeps changing$/, async function (this: Scenario, path) {
  const timer = setInterval(() => this.write(path, String(Math.random())), 5);
  await send(this).finally(() => clearInterval(timer));
});

When('I send the draft through the gate, and cancel once it commits', async function (this: Scenario) {
  const controller = new AbortController();
  const commit = this.draft.commit.bind(this.draft);
  this.draft.commit = (options) => {
    setImmediate(() => controller.abort());
    return commit(options);
  };
  await send(this, { signal: controller.signal });
});

Then(/^the gate commits the draft as "(\w+)" after (\d) attempts?$/, async function (this: Scenario, status, count) {
  const { outcome, before } = gateOf(this);
  assertEnding(outcome, status, true, count);
  assert.notDeepEqual(picture(this.sandboxDir), before);
  await assert.rejects(this.draft.changes(), { code: 'closed' });
});

Then(
  /^the gate holds the draft back as "([\w-]+)" after (\d) attempts?$/,
  async function (this: Scenario, status, count) {
    const { outcome, before } = gateOf(this);
    assertEnding(outcome, status, false, count);
    assert.deepEqual(picture(this.sandboxDir), before);
    assert.ok((await this.draft.changes()).length > 0);
  },
);

Then(/^the related tests were "(.*)"$/, function (this: Scenario, files) {
  assert.equal(gateOf(this).outcome.attempts.at(-1)!.testFiles.join(', '), files);
});

Then(
  /^the gate's (summary|warnings) mentions? "(.*)"$/,
  function (this: Scenario, field: 'summary' | 'warnings', words: string) {
    const text = [gateOf(this).outcome[field]].flat().join('\n');
    for (const part of words.split('" and "')) assert.ok(text.includes(part), text);
  },
);

Then(/^the gate's outcome has (\{.*\})$/, function (this: Scenario, fields) {
  assertHas(gateOf(this).outcome, this.parse(fields));
});

Then('the repairs were told:', function (this: Scenario, fields) {
  assertHas(gateOf(this).feedback, this.parse(fields));
});

Then('the debug memory in {string} has a new session:', function (this: Scenario, folder, fields) {
  const { memoryFile, attempts } = gateOf(this).outcome;
  const session = JSON.parse(fs.readFileSync(memoryFile!, 'utf8'));
  assert.equal(memoryFile, join(this.locate(folder), 'sessions', `${session.session_id}.json`));
  assert.ok(fs.readdirSync(join(this.locate(folder), 'sessions')).every((name) => name.endsWith('.json')));
  assertHas(session, this.parse(fields));
  for (const [index, { timestamp, code_hash: hash }] of session.executions.entries()) {
    assert.equal(new Date(timestamp).toISOString(), attempts[index].startedAt);
    assert.match(hash, /^[\da-f]{64}$/);
    assert.equal(hash === session.executions[index - 1]?.code_hash, attempts[index - 1]?.fix?.files.length === 0);
  }
});

Then('the gate refuses the context in place of a draft', async function (this: Scenario) {
  await assert.rejects(testAndCommit(this.executor, (await openProject(this)) as any), {
    code: 'invalid-option',
    message: /context\.draft\(\)/,
  });
});
