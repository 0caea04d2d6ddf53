import assert from 'node:assert/strict';
import fs from 'node:fs';
import { type DataTable, Given, When } from '@cucumber/cucumber';
import { z } from 'zod';
import { defineChoice } from '../support/parameters.js';
import { waitFor } from '../support/processes.js';
import type { Scenario } from '../support/world.js';
import { readReplies } from './replies.js';
import { Rig } from './rig.js';

Given('the turn has these tools:', async function (this: Scenario, text) {
  // A tool's code may name the model's port.
  await this.of(Rig).listen();
  for (const [name, tool] of Object.entries(this.parse<Record<string, string | object>>(text))) {
    this.of(Rig).tools.push({ name, ...(typeof tool === 'string' ? { code: tool } : tool) });
  }
});

Given(/^a host tool "(\w+)" that (.+)$/, function (this: Scenario, name, behaviour) {
  this.of(Rig).addHostTool(name, behaviour);
});

Given(/^the (?:turn|host tool "(\w+)") has (\{.*\})$/, function (this: Scenario, name, fields) {
  const rig = this.of(Rig);
  const target = name ? rig.findTool(name) : rig.options;
  for (const [key, value] of Object.entries(this.parse<object>(fields))) {
    target[key] = value === '<absent>' ? undefined : value;
  }
});

Given('the turn has:', function (this: Scenario, fields) {
  Object.assign(this.of(Rig).options, this.parse(fields));
});

Given(
  /^(the \w+ hook|confirmWrite|(?:toModelOutput|needsApproval|resources) of "\w+") (?!was |had )(.+)$/,
  function (this: Scenario, title: string, behaviour) {
    const rig = this.of(Rig);
    const [first, second, third] = title.replaceAll('"', '').split(' ');
    const call = rig.define(title, behaviour);
    if (first === 'the') rig.hooks[second] = call;
    else (second === 'of' ? rig.findTool(third) : rig.options)[first] = call;
  },
);

defineChoice('conversion', {
  'its date into a Date': z.object({ date: z.iso.date().transform((text) => new Date(text)) }),
  'its number into bytes': z.number().transform((number) => Uint8Array.of(number)),
  'its number into a BigInt': z.number().transform((number) => BigInt(number)),
});

Given('the {word} schema of {path} turns {conversion}', function (this: Scenario, side, name, schema) {
  this.of(Rig).findTool(name)[`${side}Schema`] = schema;
});

Given("the turn's history holds a picture of the bytes {data}", function (this: Scenario, bytes: number[]) {
  const picture = { type: 'image', mediaType: 'image/png', image: Uint8Array.from(bytes).buffer };
  this.of(Rig).options.history = [
    { role: 'user', content: [{ type: 'text', text: 'See' }, picture] },
    { role: 'assistant', content: 'Seen' },
  ];
});

const DEAF = { specificationVersion: 'v3', provider: 'deaf', modelId: 'deaf', doGenerate: () => new Promise(() => {}) };

defineChoice<(rig: Rig) => unknown>('provider', {
  'speaks the openai format': (rig) => (rig.format = 'openai'),
  'speaks the anthropic format': (rig) => (rig.format = 'anthropic'),
  'never answers, and ignores its abort signal': (rig) => (rig.options.model = DEAF),
});

Given("the model's provider {provider}", async function (this: Scenario, choose) {
  await this.of(Rig).listen();
  choose(this.of(Rig));
});

Given(/^asked to (answer|reflect), the model (.+)$/, async function (this: Scenario, to: 'answer' | 'reflect', script) {
  (await this.of(Rig).listen())[to].replies.push(...readReplies(script));
});

Given(
  /^the turn is cancelled (?:beforehand|once (the model stalls)|once a tool's process is named "(.*)")$/,
  function (this: Scenario, stalls, name) {
    const { canceller, server } = this.of(Rig);
    if (!stalls && !name) return canceller.abort();
    const isReached = () => (stalls ? server.stalled > 0 : isRunning(this.expand(name)));
    const reached = waitFor(isReached, 60_000).finally(() => canceller.abort());
    reached.catch(() => undefined);
    this.defer(() => reached);
  },
);

Given('the turn is cancelled once {path} is in the directory', function (this: Scenario, path) {
  const rig = this.of(Rig);
  const watcher = fs.watch(this.sandboxDir, (_, file) => {
    if (file !== path || rig.canceller.signal.aborted) return;
    rig.canceller.abort();
    // However fast the machine, the rest of the commit then outlasts the grace that a killed call gets.
    rig.skipMs(1000);
  });
  this.defer(() => watcher.close());
});

Given("the turn's executor is closed", async function (this: Scenario) {
  await this.executor.close();
});

When(/^in (a|the next) turn the model (.+)$/, async function (this: Scenario, which, script) {
  await play(this, which, [script]);
});

When(/^in (a|the next) turn the model:$/, async function (this: Scenario, which, replies: DataTable) {
  await play(this, which, replies.raw().flat());
});

When('I try to start the turn', async function (this: Scenario) {
  await this.attempt(() => this.of(Rig).run());
  assert.deepEqual(this.of(Rig).server.answer.requests, []);
});

/** Whether a process has this among its arguments. */
export function isRunning(word: string) {
  return fs.readdirSync('/proc').some((pid) => {
    try {
      return fs.readFileSync(`/proc/${pid}/cmdline`, 'latin1').split('\0').includes(word);
    } catch {
      return false;
    }
  });
}

async function play(scenario: Scenario, which: string, scripts: string[]) {
  const rig = scenario.of(Rig);
  rig.server.answer.replies = scripts.flatMap((script) => readReplies(scenario.expand(script)));
  // Finding a backend takes a while on a busy machine, and is no part of what a short deadline is to show.
  if (rig.options.budget && rig.tools.length > 0) await scenario.executor.diagnose();
  await rig.run(which === 'the next' ? { history: rig.turn.messages } : {});
}
