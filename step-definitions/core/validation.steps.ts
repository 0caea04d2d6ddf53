import assert from 'node:assert/strict';
import { Then, When } from '@cucumber/cucumber';
import fc from 'fast-check';
import { type CallOptions, type ContextOptions, InlineToolExecutor, validateTool } from 'inline-tool-executor';
import { defineChoice } from '../support/parameters.js';
import type { Scenario } from '../support/world.js';

export class Validation {
  problems: string[] = [];
}

defineChoice<(scenario: Scenario, options: object) => unknown>('takeOptions', {
  'make an executor': (_, options) => new InlineToolExecutor(options),
  'open a context': (scenario, options: ContextOptions) => scenario.open(options),
  'execute a tool': (scenario, options: CallOptions) => scenario.execute({ code: 'pass' }, options),
});

When('I try to {takeOptions} with {fields}', function (this: Scenario, take, options) {
  return this.attempt(() => take(this, options));
});

When('I validate the inline tool', function (this: Scenario) {
  this.of(Validation).problems = validateTool(this.tool);
});

Then('the problems name {text}', function (this: Scenario, fields) {
  const { problems } = this.of(Validation);
  assert.equal(problems.map((problem) => problem.split(':')[0]).join(', '), fields);
});

Then('validateTool gives a list of texts for any value', function () {
  const fields = ['name', 'code', 'script', 'root', 'entry', 'language', 'inputSchema', 'capabilities', 'limits'];
  const anything = fc.anything({ withBigInt: true, withMap: true, withNullPrototype: true });
  const tools = fc.oneof(anything, fc.dictionary(fc.constantFrom(...fields), anything));
  const property = fc.property(tools, (tool) => {
    const [problems, { code, script }] = [validateTool(tool), Object(tool)];
    for (const problem of problems) assert.match(problem, /^[^:]+: /);
    if (typeof code !== 'string' && typeof script !== 'string') assert.notDeepEqual(problems, []);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
