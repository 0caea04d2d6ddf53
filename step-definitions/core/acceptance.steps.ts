import assert from 'node:assert/strict';
import { join } from 'node:path';
import { Given, Then, When } from '@cucumber/cucumber';
import { validateTool } from 'inline-tool-executor';
import type { Scenario } from '../support/world.js';

const TOOLS: Record<string, (value?: any) => object> = {
  'code that prints {string}': (text) => ({ code: `print(${JSON.stringify(text)})` }),
  'code that sleeps for {int} seconds': (seconds) => ({ code: `import time\ntime.sleep(${seconds})` }),
  'code that prints {int} bytes of output': (bytes) => ({ code: `print("x" * ${bytes}, end="")` }),
  'writes capability and code that prints {string}': (text) => ({
    code: `print(${JSON.stringify(text)})`,
    capabilities: { writes: true },
  }),
  'code that raises an exception': () => ({ code: 'raise ValueError("intentional error")' }),
  'no code': () => ({}),
  'unsupported source type': () => ({ source: 'builtin', code: 'pass' }),
};

for (const [words, make] of Object.entries(TOOLS)) {
  const step = function (this: Scenario, value: unknown) {
    this.tool = make(value);
  };
  Given(`an inline tool with ${words}`, Object.defineProperty(step, 'length', { value: make.length }));
}

Given(/^a (writable|read-only) skill context with sandbox "(.*)"$/, async function (this: Scenario, mode, path) {
  this.names.sandbox = join(this.folder, 'root', path);
  await this.open({ writable: mode === 'writable' });
});

Given('an inline executor with max runtime {float} seconds', function (this: Scenario, seconds) {
  this.executorOptions.limits = { timeoutMs: seconds * 1000 };
});

Given('an inline executor with max output {int} bytes', function (this: Scenario, maxOutputBytes) {
  this.executorOptions.limits = { maxOutputBytes };
});

When('I validate the inline tool', function (this: Scenario) {
  this.results.push({ problems: validateTool(this.tool) } as never);
});

Then(/^the inline result should (not )?be successful$/, function (this: Scenario, not) {
  assert.equal(this.result.success, !not, JSON.stringify(this.result));
});

Then('the inline result should be truncated', function (this: Scenario) {
  assert.equal(this.result.truncated, true);
});

Then('the inline result output should contain {string}', function (this: Scenario, text) {
  assert.ok(this.result.stdout.includes(text), this.result.stdout);
});

Then('the inline result error message should contain {string}', function (this: Scenario, text) {
  assert.ok(this.result.error.message.includes(text), this.result.error.message);
});

Then('the inline validation errors should contain {string}', function (this: Scenario, text) {
  assert.ok(
    this.result.problems.some((problem: string) => problem.includes(text)),
    this.result.problems.join('\n'),
  );
});

Then('the skill context change tracker should have {int} inline records', function (this: Scenario, count) {
  assert.equal(this.context.tracker.records.length, count);
});

Then('the last inline tracker record tool_name should be {string}', function (this: Scenario, name) {
  assert.equal(this.context.tracker.records.at(-1)?.toolName, name);
});
