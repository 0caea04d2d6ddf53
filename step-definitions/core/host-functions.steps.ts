import assert from 'node:assert/strict';
import { AsyncLocalStorage } from 'node:async_hooks';
import { setTimeout } from 'node:timers/promises';
import { inspect } from 'node:util';
import { Given, Then } from '@cucumber/cucumber';
import type { CallOptions } from 'inline-tool-executor';
import type { Scenario } from '../support/world.js';

class Hanging {
  signal?: AbortSignal;
}

Given(/^the call has the host functions? ([\w, ]+)$/, function (this: Scenario, names: string) {
  const hanging = this.of(Hanging);
  const waiting: (() => void)[] = [];
  const functions: CallOptions['functions'] = {
    add: (left, right) => left + right,
    fail: () => Promise.reject(new Error('out of stock')),
    hang() {
      hanging.signal = this.signal;
      return new Promise(() => {});
    },
    nest: async (code) => {
      const result = await this.executor.execute({ code }, this.session ?? this.context);
      return result.success ? result.value : result.error;
    },
    echo: (value) => value,
    aio: (value) => `aio ${value}`,
    describe: (...args) => inspect(args, { depth: 9, breakLength: Infinity, compact: 9 }),
    buffer: () => Buffer.from([1]),
    // Answers only once `count` calls are waiting.
    meet: (count, value) =>
      new Promise((resolve) => {
        if (waiting.push(() => resolve(value)) === count) for (const answer of waiting.splice(0)) answer();
      }),
    wait: (ms, value) => setTimeout(ms, value),
    approve(ms) {
      return this.withoutClock(ms === null ? new Promise(() => {}) : setTimeout(ms, 'yes'));
    },
    decline(ms) {
      return this.withoutClock(setTimeout(ms).then(() => Promise.reject(new Error('no'))));
    },
    misuse() {
      return this.withoutClock((() => 1) as never);
    },
    close_executor: () => this.executor.close(),
  };
  this.call.functions = Object.fromEntries(names.split(/, | and /).map((name) => [name, functions[name]]));
});

Then('the signal of the hanging function has aborted', function (this: Scenario) {
  assert.equal(this.of(Hanging).signal?.aborted, true);
});

Then('calls that are made in the stores {text} find those in their functions', async function (this: Scenario, list) {
  const storage = new AsyncLocalStorage();
  for (const store of list.split(', ')) {
    const call = { functions: { read: () => storage.getStore() } };
    const result = await storage.run(store, () => this.execute({ code: 'return host.read()' }, call));
    assert.equal(result.success && result.value, store);
  }
});
