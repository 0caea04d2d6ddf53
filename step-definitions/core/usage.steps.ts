import assert from 'node:assert/strict';
import { Then } from '@cucumber/cucumber';
import { show } from '../support/matching.js';
import type { Scenario } from '../support/world.js';

Then('the call used at least {int} ms of processor time and {int} MiB', function (this: Scenario, ms, mebibytes) {
  const { cpuMs, peakMemoryBytes } = this.result.usage;
  assert.ok((cpuMs ?? -1) >= ms && (peakMemoryBytes ?? -1) >= mebibytes * 2 ** 20, show(this.result));
});

Then('the call used less than half of what the one before did', function (this: Scenario) {
  const [before, last] = this.results.slice(-2).map(({ usage }) => usage);
  for (const figure of ['cpuMs', 'peakMemoryBytes'] as const)
    assert.ok((last[figure] ?? Infinity) < before[figure]! / 2, show([before, last]));
});

Then('its processor time is within a quarter of what it returned', function (this: Scenario) {
  const own = this.result.success ? Number(this.result.value) : NaN;
  assert.ok(Math.abs(this.result.usage.cpuMs! - own) < own / 4, show(this.result));
});
