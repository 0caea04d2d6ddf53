// The words of the acceptance feature, which is kept outside this repository and must pass as it is written.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { Given, Then } from '@cucumber/cucumber';
import type { InlineTool } from 'inline-tool-executor';
import { assertContains, show } from '../support/matching.js';
import { defineChoice } from '../support/parameters.js';
import type { Scenario } from '../support/world.js';
import { Validation } from './validation.steps.js';

defineChoice<InlineTool>('badTool', {
  'code that raises an exception': { code: 'raise ValueError("intentional error")' },
  'no code': {},
  'unsupported source type': { source: 'builtin', code: 'pass' },
});

defineChoice<(scenario: Scenario) => string>('inlineText', {
  'result output': ({ result }) => result.stdout,
  'result error message': ({ result }) => result.error?.message ?? '',
  'validation errors': (scenario) => scenario.of(Validation).problems.join('\n'),
});

Given('an inline tool with {badTool}', function (this: Scenario, tool: InlineTool) {
  this.tool = { ...tool };
});

Given(
  /^an inline tool with (writes capability and )?code that prints (".*")$/,
  function (this: Scenario, writes, text) {
    this.tool = { code: `print(${text})`, ...(writes && { capabilities: { writes: true } }) };
  },
);

Given('an inline tool with code that prints {int} bytes of output', function (this: Scenario, bytes) {
  this.tool = { code: `print("x" * ${bytes}, end="")` };
});

Given('an inline tool with code that sleeps for {int} seconds', function (this: Scenario, seconds) {
  this.tool = { code: `import time\ntime.sleep(${seconds})` };
});

Given('a {access} skill context with sandbox {path}', async function (this: Scenario, writable, path) {
  this.names.sandbox = join(this.folder, 'root', path);
  await this.open({ writable });
});

Given('an inline executor with max runtime {float} seconds', function (this: Scenario, seconds) {
  this.executorOptions.limits = { timeoutMs: seconds * 1000 };
});

Given('an inline executor with max output {int} bytes', function (this: Scenario, maxOutputBytes) {
  this.executorOptions.limits = { maxOutputBytes };
});

Then(/^the inline result should (not )?be (successful|truncated)$/, function (this: Scenario, not, quality) {
  assert.equal(quality === 'successful' ? this.result.success : this.result.truncated, !not, show(this.result));
});

Then('the inline {inlineText} should contain {text}', function (this: Scenario, read, text) {
  assertContains(read(this), text);
});

Then('the skill context change tracker should have {int} inline records', function (this: Scenario, count) {
  assert.equal(this.context.tracker.records.length, count);
});

Then('the last inline tracker record tool_name should be {text}', function (this: Scenario, name) {
  assert.equal(this.context.tracker.records.at(-1)?.toolName, name);
});
