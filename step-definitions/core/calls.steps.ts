import assert from 'node:assert/strict';
import fs from 'node:fs';
import { Given, Then, When } from '@cucumber/cucumber';
import { defineChoice } from '../support/parameters.js';
import { findProcesses, waitFor } from '../support/processes.js';
import type { Scenario } from '../support/world.js';

/** A call that goes on while later steps run. */
class RunningCall {
  controller = new AbortController();
  ending?: Promise<unknown>;
}

Given('the call has {fields}', function (this: Scenario, options) {
  Object.assign(this.call, options);
});

Given('the call has {int} arguments of {int} characters', function (this: Scenario, count, size) {
  this.call.args = Array(count).fill('x'.repeat(size));
});

defineChoice<(abort: () => void, scenario: Scenario) => unknown>('cancelMoment', {
  already: (abort) => abort(),
  'after 50 ms': (abort) => setTimeout(abort, 50),
  'when it prints': (abort, { call }) => (call.onOutput = abort),
});

Given('the next call is cancelled {cancelMoment}', function (this: Scenario, schedule) {
  const controller = new AbortController();
  this.call.signal = controller.signal;
  schedule(() => controller.abort(), this);
});

Given('the host blocks its event loop for {int} ms when the tool prints', function (this: Scenario, ms) {
  this.call.onOutput = () => {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
    ms = 0;
  };
});

When('{I} execute the inline tool', { timeout: 600_000 }, function (this: Scenario, isTrying) {
  return this.act(isTrying, () => executeOnce(this));
});

When('I run the {language} tool {code}', function (this: Scenario, language, code) {
  this.tool = { language, code };
  return executeOnce(this);
});

When('I start the inline tool, and it prints', async function (this: Scenario) {
  const running = this.of(RunningCall);
  const { signal } = running.controller;
  this.defer(() => running.controller.abort());
  await new Promise((onOutput) => (running.ending = this.execute(this.tool, { onOutput, signal })));
});

When('I cancel the running call', async function (this: Scenario) {
  this.of(RunningCall).controller.abort();
  await this.of(RunningCall).ending;
});

When('I close the executor, which waits until the running call is on record', async function (this: Scenario) {
  await this.executor.close();
  assert.equal(this.context.tracker.records.length, 1);
  await this.of(RunningCall).ending;
});

Then(/^(a|no) process runs "(.*)"$/, async function (this: Scenario, which, command) {
  const find = () => findProcesses(this.folder).filter((each) => each.command === command);
  if (which === 'a') await waitFor(() => find().length > 0, 10_000);
  else assert.deepEqual(find(), []);
});

Then(
  '{int} calls at once succeed one after another, and the last waits longer than its limit',
  async function (this: Scenario, length) {
    await Promise.all(Array.from({ length }, () => this.execute()));
    const times = this.results.flatMap((result) => (result.success ? result.value : assert.fail(result.error.message)));
    assert.equal(times.length, 2 * length);
    assert.deepEqual(
      times,
      times.map(Number).toSorted((left, right) => left - right),
    );
    assert.ok(this.result.queuedMs > this.executorOptions.limits!.timeoutMs!);
  },
);

Then(
  'calls that write a file and end close to their limit keep it exactly when they succeed',
  async function (this: Scenario) {
    // The limit homes in on the tool's own time: down after a success, up after a time-out.
    const outcomes = new Set();
    for (let [round, timeoutMs] = [0, 25]; round < 16 || (outcomes.size < 2 && round < 200); round++) {
      const code = `import time; open("f${round}", "w").close(); time.sleep(0.02)`;
      const { success, committed, error } = await this.execute({ code }, { limits: { timeoutMs } });
      assert.deepEqual(
        [committed, fs.existsSync(this.locate(`f${round}`)), error?.code],
        [success, success, success ? undefined : 'timeout'],
      );
      outcomes.add(success);
      timeoutMs *= success ? 0.9 : 1.1;
    }
    assert.equal(outcomes.size, 2);
  },
);

/** A signal is spent on one call. The other options stay for the next. */
async function executeOnce(scenario: Scenario) {
  await scenario.execute();
  scenario.call = { ...scenario.call, signal: undefined };
}
