import assert from 'node:assert/strict';
import { Given, Then } from '@cucumber/cucumber';
import fc from 'fast-check';
import type { Scenario } from '../support/world.js';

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

Given(
  'the call has an onOutput that throws, and a host function "heard" that returns what it got',
  function (this: Scenario) {
    const heard = { stdout: '', stderr: '' };
    this.call.functions = { heard: () => heard };
    this.call.onOutput = (text, stream) => {
      heard[stream] += text;
      if (stream === 'stdout') throw new Error('The host has a bug.');
      return Promise.reject(new Error('So has its promise.'));
    };
  },
);
