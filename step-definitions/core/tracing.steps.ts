import assert from 'node:assert/strict';
import { AsyncLocalStorage } from 'node:async_hooks';
import { tracingChannel } from 'node:diagnostics_channel';
import { inspect } from 'node:util';
import { Given, Then } from '@cucumber/cucumber';
import { assertLike } from '../support/matching.js';
import type { Scenario } from '../support/world.js';

interface Trace {
  id: string;
  error?: { code: string };
}

class Subscriber {
  readonly events: string[] = [];
  readonly traces = new Set<Trace>();
  readonly store = new AsyncLocalStorage<string>();
}

Given('a subscriber to the tracing channel', function (this: Scenario) {
  const { events, traces, store } = this.of(Subscriber);
  const channel = tracingChannel<string, Trace>('inline-tool-executor:call');
  for (const name of ['start', 'end', 'asyncStart', 'asyncEnd', 'error'] as const) {
    const note = (trace: unknown) => void [events.push(name), traces.add(trace as Trace)];
    channel[name].subscribe(note);
    this.defer(() => channel[name].unsubscribe(note));
  }
  channel.start.bindStore(store, ({ id }) => id);
  this.defer(() => channel.start.unbindStore(store));
});

Given("the call has a host function that gives the id in the subscriber's store", function (this: Scenario) {
  const { store } = this.of(Subscriber);
  this.call.functions = {
    span() {
      return this.withoutClock(Promise.resolve(store.getStore()));
    },
  };
});

Then('the call was traced once, as {fields}', function (this: Scenario, fields) {
  const { events, traces } = this.of(Subscriber);
  const { id, durationMs, queuedMs, usage, sandbox } = this.result;
  assert.deepEqual([events, traces.size], [['start', 'end', 'asyncStart', 'asyncEnd'], 1]);
  assertLike([...traces], [fields]);
  assertLike([...traces], [{ id, result: { durationMs, queuedMs, usage, sandbox } }]);
});

Then('the trace ended in the error {string}', function (this: Scenario, code) {
  const { events, traces } = this.of(Subscriber);
  assert.deepEqual(events, ['start', 'end', 'error', 'asyncStart', 'asyncEnd']);
  assertLike([...traces], [{ error: { code } }]);
});

Then('no trace holds {string}', function (this: Scenario, secret) {
  const text = inspect(this.of(Subscriber).traces, { depth: null, showHidden: true });
  assert.ok(text.includes('toolName') && !text.includes(secret), text);
});

Then('the value of each call is its own id', function (this: Scenario) {
  assert.deepEqual(
    this.results.map((result) => result.success && result.value),
    this.results.map(({ id }) => id),
  );
});
