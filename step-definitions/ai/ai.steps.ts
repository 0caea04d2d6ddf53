import assert from 'node:assert/strict';
import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { Given, Then, When } from '@cucumber/cucumber';
import { generateText, stepCountIs, streamText } from 'ai';
import fc from 'fast-check';
import { toAiTools } from 'inline-tool-executor/ai';
import { z } from 'zod';
import { waitFor } from '../support/processes.js';
import type { Scenario } from '../support/world.js';
import { findSleeper, Offering } from './offering.js';
import { type ScriptedCall, startScriptedServer } from './scripted-server.js';

Given('an offered tool whose zod schema has a default and a transform', function (this: Scenario) {
  const inputSchema = z.object({ word: z.string().transform((word) => `${word}!`), times: z.int().default(2) });
  this.of(Offering).tools = [{ name: 'repeat', code: 'return input_data["word"] * input_data["times"]', inputSchema }];
});

When(
  /^(?:through (generateText|streamText), an (OpenAI|Anthropic)-style|a) model calls "(.*)" with (\{.*\})$/,
  async function (this: Scenario, how, provider, name, input) {
    const { options, requests } = await prepare(this, [{ name, input: this.parse(input) }], provider);
    assert.equal(how === 'streamText' ? await streamText(options).text : (await generateText(options)).text, 'Done');
    const { content } = requests[1].messages.at(-1)!;
    if (typeof content === 'string') this.of(Offering).noteReport(content);
    else this.of(Offering).noteReport(content[0].content, content[0].is_error ?? false);
  },
);

When('generateText lists the tools to a model', async function (this: Scenario) {
  const { options, requests } = await prepare(this, []);
  await generateText(options);
  this.of(Offering).listed = requests[0].tools.map(({ function: { parameters, ...rest } }) => ({
    ...rest,
    inputSchema: parameters,
  }));
});

When('generateText is aborted while the tool {path} sleeps', async function (this: Scenario, name) {
  const controller = new AbortController();
  const { options } = await prepare(this, [{ name, input: {} }]);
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

async function prepare(scenario: Scenario, calls: ScriptedCall[], provider?: string) {
  const { requests, baseURL } = await startScriptedServer(scenario, calls);
  const { tools, runCode } = scenario.of(Offering);
  const options = {
    model:
      provider === 'Anthropic'
        ? createAnthropic({ baseURL, apiKey: 'unused' })('claude-sonnet-4-5')
        : createOpenAICompatible({ baseURL, name: 'scripted' })('scripted'),
    tools: toAiTools({ executor: scenario.executor, context: scenario.target, tools, runCode }),
    prompt: 'Go',
    stopWhen: stepCountIs(5),
    maxRetries: 0,
  };
  return { options, requests };
}
