import assert from 'node:assert/strict';
import { Given, Then, When } from '@cucumber/cucumber';
import fc from 'fast-check';
import { InlineToolError, InlineToolExecutor, validateTool } from 'inline-tool-executor';
import { z } from 'zod';
import type { Scenario } from '../support/world.js';

const INPUTS: Record<string, () => unknown> = {
  cyclic: () => ((input: any) => (input.self = input))({}),
  'not a number': () => [NaN],
  'over 64 MiB': () => 'x'.repeat(64 * 2 ** 20),
  '201 levels deep': () => JSON.parse('['.repeat(201) + ']'.repeat(201)),
};

Given(/^a python tool of (\d+) bytes that ends in `(.*)`$/, function (this: Scenario, bytes, ending) {
  this.tool = { code: `${'x = 1\n'.repeat(Math.ceil(bytes / 6))}${ending}` };
});

Given('an input of {int} characters', function (this: Scenario, count) {
  this.call.input = 'x'.repeat(count);
});

Given('{int} arguments of {int} characters', function (this: Scenario, count, size) {
  this.call.args = Array(count).fill('x'.repeat(size));
});

Given(/^an input that is (.*)$/, function (this: Scenario, kind) {
  this.call.input = INPUTS[kind]();
});

Given(/^the file "(.*)" saved as (utf8|utf16le) with CRLF:$/, function (this: Scenario, path, encoding, text) {
  this.write(path, Buffer.from(`\uFEFF${text}\n`.replaceAll('\n', '\r\n'), encoding));
});

Given('the tool takes and gives a zod object whose count defaults to 3 and must be below 5', function (this: Scenario) {
  const schema = z.object({ count: z.number().lt(5).default(3) });
  Object.assign(this.tool, { inputSchema: schema, outputSchema: schema });
});

When(/^I run the python tool `(.*)`, with the same schemas$/, async function (this: Scenario, code) {
  await this.execute({ ...this.tool, code });
});

When(
  /^I (make an executor|open a context|execute a tool) with (\{.*\})$/,
  async function (this: Scenario, action, text) {
    const options = this.parse(text);
    await this.attempt(() => {
      if (action === 'make an executor') return new InlineToolExecutor(options);
      return action === 'open a context' ? this.open(options) : this.execute({ code: 'pass' }, options);
    });
  },
);

Then(/^it throws "([\w-]+)" and says "(.*)"$/, function (this: Scenario, code, words) {
  assert.ok(this.thrown instanceof InlineToolError, String(this.thrown));
  assert.equal(this.thrown.code, code);
  assert.ok(this.thrown.message.includes(words), this.thrown.message);
});

Then('the problems name {string}', function (this: Scenario, fields) {
  assert.equal(this.result.problems.map((problem: string) => problem.split(':')[0]).join(', '), fields);
});

Then('validateTool gives a list of texts for any value', function () {
  const fields = ['name', 'code', 'script', 'root', 'entry', 'language', 'inputSchema', 'capabilities', 'limits'];
  const anything = fc.anything({ withBigInt: true, withMap: true, withNullPrototype: true });
  const tools = fc.oneof(anything, fc.dictionary(fc.constantFrom(...fields), anything));
  const property = fc.property(tools, (tool) => validateTool(tool).every((problem) => /^[^:]+: /.test(problem)));
  fc.assert(property, { seed: 1, numRuns: 300 });
});

Then('the result is plain JSON', function (this: Scenario) {
  assert.deepEqual(JSON.parse(JSON.stringify(this.result)), this.result);
});

Then("the traceback's frames are {string}", function (this: Scenario, frames) {
  const found = [...this.result.error.traceback.matchAll(/^ +(?:File "(.*)", line |at (?:.* \()?(.*?):)(\d+)/gm)];
  assert.equal(found.map(([, python, node, line]) => `${python ?? node}:${line}`).join(', '), frames);
});

Then(/^the tracker's records are (\[.*\])$/, function (this: Scenario, text) {
  const { records } = this.context.tracker;
  assert.deepEqual(
    records,
    this.parse(text).map((fields: object, index: number) => ({
      ...records[index],
      ...fields,
      id: this.results[index].id,
    })),
  );
});
