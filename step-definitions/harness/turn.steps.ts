import assert from 'node:assert/strict';
import fs from 'node:fs';
import { Given, When } from '@cucumber/cucumber';
import { waitFor } from '../support/processes.js';
import type { Scenario } from '../support/world.js';
import { rigOf } from './rig.js';

Given('the turn has these tools:', async function (this: Scenario, text) {
  const { options } = await rigOf(this);
  for (const [name, tool] of Object.entries<any>(this.parse(text))) {
    const fields = typeof tool === 'string' ? { code: tool } : tool;
    const resources = fields.resources && { resources: await (await rigOf(this)).evaluate(fields.resources) };
    options.tools.push({ name, ...fields, ...resources });
  }
});

Given('the turn has these host tools:', async function (this: Scenario, code) {
  const rig = await rigOf(this);
  for (const [name, tool] of Object.entries<any>(await rig.evaluate(`{${code}}`))) {
    const inputSchema = await rig.evaluate('z.looseObject({})');
    rig.options.hostTools[name] = { inputSchema, ...(typeof tool === 'function' ? { execute: tool } : tool) };
  }
});

Given(/^the turn has (\{.*\})$/, async function (this: Scenario, options) {
  Object.assign((await rigOf(this)).options, this.parse(options));
});

Given(/^the turn is given (\w+) as `(.*)`$/, async function (this: Scenario, name, code) {
  const rig = await rigOf(this);
  rig.options[name] = await rig.evaluate(code);
});

Given(/^the turn's (\w+) hook is `(.*)`$/, async function (this: Scenario, name, code) {
  const rig = await rigOf(this);
  rig.options.hooks[name] = await rig.evaluate(code);
});

Given('the turn has this history:', async function (this: Scenario, text) {
  (await rigOf(this)).options.history = this.parse(text);
});

Given('the turn works in a draft', async function (this: Scenario) {
  this.draft = await this.context.draft();
});

Given(/^the model speaks the (openai|anthropic) format$/, async function (this: Scenario, format) {
  (await rigOf(this)).format = format;
});

Given(/^the model reflects with (.*)$/, async function (this: Scenario, reply) {
  (await rigOf(this)).server.reflections.push(this.parse(reply));
});

Given("the turn is cancelled once a tool's process is named {string}", async function (this: Scenario, name) {
  await cancelOnce(this, () => isRunning(this.expand(name)));
});

Given('the turn is cancelled once the model stalls', async function (this: Scenario) {
  const { server } = await rigOf(this);
  await cancelOnce(this, () => server.stalled > 0);
});

Given('the turn is cancelled once {string} is in the directory', async function (this: Scenario, path) {
  const rig = await rigOf(this);
  const watcher = fs.watch(this.sandboxDir, (_, file) => {
    if (file !== path || rig.canceller.signal.aborted) return;
    rig.canceller.abort();
    // However fast the machine, the rest of the commit then outlasts the grace that a killed call gets.
    rig.skipMs(1000);
  });
  this.defer(() => watcher.close());
});

Given("the turn's executor is closed", async function (this: Scenario) {
  await (await rigOf(this)).executor.close();
});

When(/^in (a|the next) turn the model replies:$/, async function (this: Scenario, which, script) {
  await play(this, this.parse(script), which === 'the next');
});

When(/^in (a|the next) turn the model replies (.+)$/, async function (this: Scenario, which, script) {
  await play(this, this.parse(`[${script}]`), which === 'the next');
});

When(/^in a turn the model keeps calling "(.*)", (\d+) at a time$/, async function (this: Scenario, call, count) {
  let n = 0;
  await play(
    this,
    Array.from({ length: 20 }, () => Array.from({ length: count }, () => ({ call, with: { n: n++ } }))),
  );
});

When('I try to start the turn', async function (this: Scenario) {
  const rig = await rigOf(this);
  await assert.rejects(rig.run(), (error) => Boolean((this.thrown = error)));
  assert.equal(rig.server.requests.length, 0);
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

async function play(scenario: Scenario, replies: unknown[], continues = false) {
  const rig = await rigOf(scenario);
  rig.server.replies = replies;
  // Finding a backend takes a while on a busy machine, and is no part of what a short deadline is to show.
  if (rig.options.budget?.timeoutMs && rig.options.tools.length > 0) await rig.executor.diagnose();
  await rig.run(continues ? { history: rig.turn.messages } : {});
}

async function cancelOnce(scenario: Scenario, isReached: () => boolean) {
  const { canceller } = await rigOf(scenario);
  const reached = waitFor(isReached, 60_000).finally(() => canceller.abort());
  reached.catch(() => undefined);
  scenario.defer(() => reached);
}
