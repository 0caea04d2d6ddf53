import assert from 'node:assert/strict';
import fs from 'node:fs';
import { Given, Then, When } from '@cucumber/cucumber';
import fc from 'fast-check';
import { findProcesses } from '../support/processes.js';
import type { Scenario } from '../support/world.js';

Given('the call is cancelled when it prints', function (this: Scenario) {
  const controller = new AbortController();
  Object.assign(this.call, { signal: controller.signal, onOutput: () => controller.abort() });
});

Given('the host blocks its event loop for {int} ms when the tool prints', function (this: Scenario, ms) {
  this.call.onOutput = () => {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
    ms = 0;
  };
});

Given('the call has a host function "shut" that closes the executor', function (this: Scenario) {
  this.call.functions = { shut: () => this.executor.close() };
});

Given('the call is cancelled already', function (this: Scenario) {
  this.call.signal = AbortSignal.abort();
});

Given(
  'the call has an onOutput that throws, and a host function "heard" that returns what it got',
  function (this: Scenario) {
    const heard = { stdout: '', stderr: '' };
    this.call.functions = { heard: () => heard };
    this.call.onOutput = (text: string, stream: keyof typeof heard) => {
      heard[stream] += text;
      if (stream === 'stdout') throw new Error('The host has a bug.');
      return Promise.reject(new Error('So has its promise.'));
    };
  },
);

Given('the call has the host functions add, fail, hang and nest', function (this: Scenario) {
  const note = (signal: AbortSignal) => (this.hangingSignal = signal);
  this.call.functions = {
    add: (left: any, right: any) => left + right,
    fail: () => Promise.reject(new Error('out of stock')),
    hang(this: { signal: AbortSignal }) {
      note(this.signal);
      return new Promise(() => {});
    },
    nest: async (code: string) => ((await this.executor.execute({ code }, this.context)) as any).value,
  };
});

When('I execute the inline tool {int} times at once', async function (this: Scenario, length) {
  await Promise.all(Array.from({ length }, () => this.execute()));
});

When('I close the executor while the tool runs', async function (this: Scenario) {
  let calling;
  await new Promise((onOutput) => (calling = this.execute(this.tool, { onOutput })));
  await this.executor.close();
  assert.equal(this.context.tracker.records.length, 1);
  await calling;
});

Then('executing it again throws {string}', async function (this: Scenario, code) {
  await assert.rejects(this.execute(), { code });
});

Then('the signal of the hanging function has aborted', function (this: Scenario) {
  assert.equal(this.hangingSignal.aborted, true);
});

Then('no process runs {string}', function (this: Scenario, command) {
  assert.deepEqual(
    findProcesses(this.folder).filter((each) => each.command === command),
    [],
  );
});

Then('all succeed one after another, and the last waited longer than its limit', function (this: Scenario) {
  const times = this.results.flatMap(({ value }) => value);
  assert.deepEqual(
    times,
    times.filter(Number).toSorted((left, right) => left - right),
  );
  assert.ok(this.result.queuedMs > this.executorOptions.limits.timeoutMs);
});

Then('a call that is cancelled behind a running one ends before that one does', async function (this: Scenario) {
  const [first, second] = [new AbortController(), new AbortController()];
  let running;
  await new Promise(
    (onOutput) =>
      (running = this.execute({ code: 'import time; print(1); time.sleep(60)' }, { onOutput, signal: first.signal })),
  );
  setTimeout(() => second.abort(), 50);
  assert.equal((await this.execute({ code: 'pass' }, { signal: second.signal })).error.code, 'cancelled');
  assert.equal(this.results.length, 1);
  first.abort();
  await running;
  assert.ok((await this.execute({ code: 'pass' })).success);
});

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

const MARKER = /\n\[\.\.\. (\d+) bytes truncated \.\.\.\]\n/;

Then(
  'stdout has {string} at its head and {string} at its tail, and accounts for {int} bytes within {int}',
  function (this: Scenario, first, last, total, most) {
    const [head, omitted, tail] = this.result.stdout.split(MARKER);
    assert.ok(head.startsWith(first) && tail.endsWith(`${last}\n`));
    assert.equal(head.length + Number(omitted) + tail.length, total);
    assert.ok(this.result.truncated && this.result.stdout.length <= most);
  },
);

Then(
  'random text and bytes, printed in random pieces, are cut to random limits as specified',
  async function (this: Scenario) {
    const text = fc
      .string({ unit: fc.constantFrom('a', 'é', '中', '😀'), maxLength: 150, size: 'max' })
      .map((each) => Buffer.from(each));
    const bytes = fc.uint8Array({ maxLength: 200, size: 'max' }).map((each) => Buffer.from(each));
    const code =
      'import os\ndata = os.read(0, 9999)\nfor at in range(0, len(data), input_data): os.write(1, data[at:at + input_data])';
    const sizes = [fc.integer({ min: 1, max: 99 }), fc.integer({ min: 1, max: 250 })] as const;
    const property = fc.asyncProperty(fc.oneof(text, text, bytes), ...sizes, async (stdin, input, maxOutputBytes) => {
      const { stdout, truncated } = await this.execute({ code }, { stdin, input, limits: { maxOutputBytes } });
      const whole = stdin.toString();
      assert.ok(Buffer.byteLength(stdout) <= maxOutputBytes);
      assert.equal(truncated, Buffer.byteLength(whole) > maxOutputBytes);
      if (!truncated) return assert.equal(stdout, whole);
      if (whole.includes('\uFFFD')) return;
      const [head, omitted, tail = ''] = stdout.split(MARKER);
      assert.ok(whole.startsWith(head) && whole.endsWith(tail));
      if (maxOutputBytes > 40) assert.equal(Buffer.byteLength(head + tail) + Number(omitted), stdin.length);
    });
    await fc.assert(property, { seed: 2, numRuns: 30 });
  },
);
