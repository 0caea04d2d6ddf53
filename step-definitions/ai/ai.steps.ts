import assert from 'node:assert/strict';
import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { Given, Then, When } from '@cucumber/cucumber';
import { generateText, stepCountIs, streamText } from 'ai';
import fc from 'fast-check';
import { toAiTools } from 'inline-tool-executor/ai';
import { z } from 'zod';
import { assertMatches, findSleeper, pickPath, type Offering } from './offering.js';
import { waitFor } from '../support/processes.js';
import { type ScriptedCall, startScriptedServer } from './scripted-server.js';

interface Chat extends Offering {
  /** What the model's server was sent. */
  requests: any[];
}

async function prepare(scenario: Chat, calls: ScriptedCall[], provider = 'OpenAI') {
  const { requests, baseURL } = await startScriptedServer(scenario, calls);
  scenario.requests = requests;
  const { executor, draft, context, offered = [], runCode } = scenario;
  return {
    model:
      provider === 'Anthropic'
        ? createAnthropic({ baseURL, apiKey: 'unused' })('claude-sonnet-4-5')
        : createOpenAICompatible({ baseURL, name: 'scripted' })('scripted'),
    tools: toAiTools({ executor, context: draft ?? context, tools: offered, runCode }),
    prompt: 'Go',
    stopWhen: stepCountIs(5),
    maxRetries: 0,
  };
}

Given('an offered tool whose zod schema has a default and a transform', function (this: Chat) {
  const inputSchema = z.object({ word: z.string().transform((word) => `${word}!`), times: z.int().default(2) });
  this.offered = [{ name: 'repeat', code: 'return input_data["word"] * input_data["times"]', inputSchema }];
});

Given('the offered tools work in a draft', async function (this: Chat) {
  this.draft = await this.context.draft();
});

When(
  /^through (generateText|streamText), an (OpenAI|Anthropic)-style model calls "(.*)" with (\{.*\})$/,
  async function (this: Chat, how, provider, name, input) {
    const options = await prepare(this, [{ name, input: this.parse(input) }], provider);
    assert.equal(how === 'streamText' ? await streamText(options).text : (await generateText(options)).text, 'Done');
    const last = this.requests[1].messages.at(-1);
    const { content, is_error: isError } = provider === 'Anthropic' ? last.content[0] : last;
    this.told = { text: content, report: JSON.parse(content), isError };
  },
);

When('generateText lists the tools to a model', async function (this: Chat) {
  await generateText(await prepare(this, []));
  this.listed = this.requests[0].tools.map(({ function: { parameters, ...rest } }: any) => ({
    ...rest,
    inputSchema: parameters,
  }));
});

When('generateText is aborted while the tool {string} sleeps', async function (this: Chat, name) {
  const controller = new AbortController();
  const options = await prepare(this, [{ name, input: {} }]);
  const ending = generateText({ ...options, abortSignal: controller.signal }).catch((error) => error);
  await waitFor(() => findSleeper(this));
  controller.abort();
  assert.equal((await ending).name, 'AbortError');
  assert.equal(this.context.tracker.records.at(-1)?.errorCode, 'cancelled');
});

Then(/^toAiTools refuses (\{.*\}) with `(.*)`$/, function (this: Chat, given, words) {
  const set = { executor: this.executor, context: this.context, ...this.parse(given) };
  assert.throws(
    () => toAiTools(set),
    (error: Error) => error.name === 'InlineToolError' && error.message.includes(words),
  );
});

Then('any list of tool names comes out valid and unique, and valid names stay', function (this: Chat) {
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

Then(/^the offered names are "(.*)"$/, function (this: Chat, names) {
  assert.equal(this.listed.map(({ name }) => name).join(', '), names);
});

Then(/^the offer of "(.*)" has (\{.*\})$/, function (this: Chat, name, fields) {
  assertMatches(
    this.listed.find((each) => each.name === name),
    this.parse(fields),
  );
});

Then(/^the model's report has (\{.*\})$/, function (this: Chat, fields) {
  assertMatches(this.told.report, this.parse(fields));
});

Then(/^the model's report is exactly (\{.*\})$/, function (this: Chat, report) {
  assert.deepEqual(this.told.report, this.parse(report));
});

Then(/^in the model's report, ([\w.]+) holds `(.*)`$/, function (this: Chat, path, words) {
  assert.ok(pickPath(this.told.report, path).includes(this.expand(words)), this.told.text.slice(0, 2000));
});

Then(/^the model's hint lacks `(.*)`$/, function (this: Chat, words) {
  assert.ok(!this.told.report.error.hint.includes(words), this.told.text.slice(0, 2000));
});

Then(/^the model's report is (not )?flagged as an error$/, function (this: Chat, not) {
  assert.equal(this.told.isError ?? false, !not);
});

Then("the model's report is well-formed text of 20 to 24 KiB", function (this: Chat) {
  const bytes = Buffer.byteLength(this.told.text);
  assert.ok(bytes > 20 * 1024 && bytes <= 24 * 1024, `It has ${bytes} bytes.`);
  assert.doesNotMatch(this.told.text, /\\ud[89a-f]/);
});
