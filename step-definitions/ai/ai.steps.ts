import assert from 'node:assert/strict';
import { Given, Then, When } from '@cucumber/cucumber';
import { generateText } from 'ai';
import fc from 'fast-check';
import { toAiTools } from 'inline-tool-executor/ai';
import { z } from 'zod';
import { waitFor } from '../support/processes.js';
import type { Scenario } from '../support/world.js';
import { findSleeper, Offering } from './offering.js';
import { converse, prepareRequest } from './routes.js';

Given('an offered tool whose zod schema has a default and a transform', function (this: Scenario) {
  const inputSchema = z.object({ word: z.string().transform((word) => `${word}!`), times: z.int().default(2) });
  this.of(Offering).tools = [{ name: 'repeat', code: 'return input_data["word"] * input_data["times"]', inputSchema }];
});

Given(
  /^the model is reached through (OpenAI|Anthropic|Google|MCP)(?:, from "(.*)")?$/,
  function (this: Scenario, route, client) {
    Object.assign(this.of(Offering), { route }, client && { clientName: client });
  },
);

When(/^a model calls "(.*?)" with (\{.*\})(, through streamText)?$/, function (this: Scenario, name, input, isStream) {
  return converse(this, { name, input: this.parse(input) }, Boolean(isStream));
});

When('a model runs the {language} code {code}', function (this: Scenario, language, code) {
  return converse(this, { name: 'run_code', input: { language, code } });
});

When('a model runs the {language} code:', function (this: Scenario, language, code) {
  return converse(this, { name: 'run_code', input: { language, code: this.expand(code) } });
});

When('{I} list the tools to a model', function (this: Scenario, isTrying) {
  return this.act(isTrying, () => converse(this));
});

When('generateText is aborted while the tool {path} sleeps', async function (this: Scenario, name) {
  const controller = new AbortController();
  const { options } = await prepareRequest(this, [{ name, input: {} }]);
  const ending = generateText({ ...options, abortSignal: controller.signal }).catch((error) => error);
  await waitFor(() => findSleeper(this));
  controller.abort();
  assert.equal((await ending).name, 'AbortError');
  assert.equal(this.context.tracker.records.at(-1)?.errorCode, 'cancelled');
});

When('I try to call toAiTools with {fields}', function (this: Scenario, given) {
  return this.attempt(() => toAiTools({ executor: this.executor, context: this.context, ...given }));
});

Then('any list of tool names comes out valid and unique, and valid names stay', function (this: Scenario) {
  const odd = fc.constantFrom(
    'a',
    'a_2',
    'run_code',
    'constructor',
    '__proto__',
    '1',
    'x'.repeat(64),
    'x'.repeat(70),
    'a b',
  );
  const names = fc.array(fc.oneof(odd, fc.string({ unit: 'binary', minLength: 1 })), { maxLength: 12 });
  fc.assert(
    fc.property(names, (given) => {
      const tools = given.map((name, index) => ({ name, code: 'pass', description: String(index) }));
      const made = Object.entries(toAiTools({ executor: this.executor, context: this.context, tools, runCode: true }));
      assert.equal(made.length, given.length + 1);
      for (const [name] of made) assert.match(name, /^[A-Za-z_][\w-]{0,63}$/);
      if (given.includes('a_2')) assert.equal(made[given.indexOf('a_2')][0], 'a_2');
    }),
    { seed: 5, numRuns: 200 },
  );
});
