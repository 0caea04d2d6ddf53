import assert from 'node:assert/strict';
import { Given, Then, When } from '@cucumber/cucumber';
import { runTests, type TestOptions, type Verdict } from 'inline-tool-executor/gate';
import { show } from '../support/matching.js';
import { defineChoice } from '../support/parameters.js';
import { findProcesses, waitFor } from '../support/processes.js';
import { Subjects } from '../support/subjects.js';
import type { Scenario } from '../support/world.js';
import { Gate } from './gate.js';

type Schedule = (abort: () => void, scenario: Scenario) => void;

defineChoice<Schedule>('gateMoment', {
  'once the tests run': (abort, scenario) => {
    const isRunning = () => findProcesses(scenario.folder).some(({ command }) => command.includes('gate_main.py'));
    const waiting = waitFor(isRunning);
    waiting.then(abort, abort);
    scenario.defer(() => waiting);
  },
  'once it commits': (abort, { draft }) => {
    assert.ok(draft, 'There is no draft.');
    const commit = draft.commit.bind(draft);
    draft.commit = (...options) => {
      setImmediate(abort);
      return commit(...options);
    };
  },
});

Given('the gate will be cancelled {gateMoment}', function (this: Scenario, schedule: Schedule) {
  const controller = new AbortController();
  this.of(Gate).signal = controller.signal;
  schedule(() => controller.abort(), this);
});

/** Later steps can name the {trackedIds}: those of the calls that the context has on record. */
When(
  /^I (try to )?ask the gate for a verdict(?: with (\{.*\}))?$/,
  function (this: Scenario, tries?: string, options?: string) {
    return this.act(Boolean(tries), () => ask(this, options ? this.parse<TestOptions>(options) : undefined));
  },
);

Then(/^the gate says "(\w+)"(?: with (\d+ passed.*))?$/, function (this: Scenario, status: string, counts?: string) {
  const { verdict } = this.of(Gate);
  assert.equal(verdict.status, status, show(verdict));
  if (counts) assert.deepEqual(verdict.tests, readCounts(counts), show(verdict));
});

/** One finding has to mention all of "a" and "b". */
Then(
  /^the verdict has (an?|no) (error|warning|info)(?: that mentions "(.+)")?$/,
  function (this: Scenario, article: string, severity: string, words?: string) {
    const { verdict } = this.of(Gate);
    const parts = words ? this.expand(words).split('" and "') : [];
    assert.ok(!parts.includes(''), 'Every text mentions "".');
    const isFound = verdict.findings
      .filter((finding) => finding.severity === severity)
      .some(({ description, evidence = '' }) => parts.every((part) => `${description}\n${evidence}`.includes(part)));
    assert.equal(isFound, article !== 'no', show(verdict));
  },
);

Then('the gate gives the same verdict again', async function (this: Scenario) {
  const withoutIds = (verdict: Verdict) => ({ ...verdict, record: verdict.record?.treeSha256 });
  const first = this.of(Gate).verdict;
  assert.deepEqual(withoutIds(await ask(this)), withoutIds(first));
});

async function ask(scenario: Scenario, options?: TestOptions) {
  const gate = scenario.of(Gate);
  const { tracker } = await gate.openProject();
  const { signal } = gate;
  scenario.noteStart();
  const verdict = await runTests(scenario.executor, scenario.target, signal ? { ...options, signal } : options);
  scenario.of(Subjects).set('verdict', verdict);
  scenario.names.trackedIds = JSON.stringify(tracker.records.map(({ id }) => id));
  // These hold for every verdict.
  assert.ok(JSON.stringify(verdict, null, 2).length <= 8000);
  assert.equal(verdict.evaluator_pass, verdict.status === 'pass');
  assert.equal(verdict.record?.status, verdict.status === 'unable_to_evaluate' ? undefined : verdict.status);
  return verdict;
}

function readCounts(text: string) {
  const found = /^(\d+) passed, (\d+) failed(?: and (\d+) skipped)?$/.exec(text) ?? assert.fail(`No counts: ${text}`);
  const [passed, failed, skipped] = found.slice(1).map((count) => Number(count ?? 0));
  return { total: passed + failed + skipped, passed, failed, skipped };
}
