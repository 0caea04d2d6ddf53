import assert from 'node:assert/strict';
import { Given, Then } from '@cucumber/cucumber';
import type { CallOptions } from 'inline-tool-executor';
import type { Scenario } from '../support/world.js';

class Hanging {
  signal?: AbortSignal;
}

Given(/^the call has the host functions? ([\w, ]+)$/, function (this: Scenario, names: string) {
  const hanging = this.of(Hanging);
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
    close_executor: () => this.executor.close(),
  };
  this.call.functions = Object.fromEntries(names.split(/, | and /).map((name) => [name, functions[name]]));
});

Then('the signal of the hanging function has aborted', function (this: Scenario) {
  assert.equal(this.of(Hanging).signal?.aborted, true);
});
