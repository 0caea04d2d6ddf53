import assert from 'node:assert/strict';
import fs from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { type DataTable, Given, Then, When } from '@cucumber/cucumber';
import { capture, commandAdapter, envDiff, type HostAdapter, snapshot } from 'inline-tool-executor/suite';
import { parse, stringify } from 'yaml';
import { assertSays, show } from '../support/matching.js';
import { defineChoice } from '../support/parameters.js';
import type { Scenario } from '../support/world.js';
import { Bench } from './bench.js';

Given('a skill to measure whose tool {path} is {code}', function (this: Scenario, name: string, code: string) {
  const skill = { name: 'text-tools', description: 'For tests', inline_tools: [{ name, code }] };
  this.write('text-tools/skill.yaml', stringify(skill));
});

Given('a suite with the one case {fields}', function (this: Scenario, fields: object) {
  this.of(Bench).writeSuite(fields);
});

When(
  /^I (try to )?measure the skill( into the run store)?(?: with (\{.*\}))?$/,
  function (this: Scenario, tries?: string, isStored?: string, options?: string) {
    const bench = this.of(Bench);
    return this.act(Boolean(tries), async () =>
      bench.measure({ ...(isStored && { store: await bench.openStore() }), ...this.parse<object>(options ?? '{}') }),
    );
  },
);

type Mishap = (bench: Bench) => Promise<void>;

defineChoice<Mishap>('runMishap', {
  'the progress callback throws': (bench) => bench.measure({ onProgress: () => assert.fail('broken bar') }),
  'the run is cancelled during its third attempt': (bench) => {
    const [controller, adapter] = [new AbortController(), bench.adapter!];
    const run: HostAdapter['run'] = (task) =>
      task.attempt === 3 ? (controller.abort(), setTimeout(10, { exitCode: 0 })) : adapter.run(task);
    return bench.measure({ concurrency: 1, signal: controller.signal }, { describe: () => adapter.describe(), run });
  },
  "the run store's folder has become a file": async (bench) => {
    const store = await bench.openStore();
    fs.rmdirSync(store.dir);
    fs.writeFileSync(store.dir, '');
    await bench.measure({ store });
  },
});

When('{I} measure the skill, but {runMishap}', function (this: Scenario, isTrying: boolean, measure: Mishap) {
  return this.act(isTrying, () => measure(this.of(Bench)));
});

Then('an attempt at {fields} gets these verdicts:', async function (this: Scenario, fields: object, table: DataTable) {
  const [bench, rows] = [this.of(Bench), table.hashes()];
  bench.writeSuite({ ...fields, expect: rows.map(({ assertion }) => parse(assertion)) });
  await bench.measure({ repeats: 1 });
  const [attempt] = bench.run.cases[0].attempts;
  assert.equal(attempt.checks.length, rows.length, show(attempt));
  for (const [index, { assertion, verdict, reason }] of rows.entries()) {
    const check = attempt.checks[index];
    assert.equal(check.verdict, verdict, `${assertion}\n${show(check)}`);
    assertSays(check.reason, reason);
  }
});

// Commas part the attempts, and semicolons the cases.
Then('the attempts end as {text}', function (this: Scenario, verdicts: string) {
  const { cases } = this.of(Bench).run;
  const found = cases.map(({ attempts }) => attempts.map(({ verdict }) => verdict).join(', ')).join('; ');
  assert.equal(found, verdicts, show(cases));
});

Then('attempt {int} is put down to {text}', function (this: Scenario, number: number, words: string) {
  const { reason, checks } = this.of(Bench).run.cases[0].attempts[number - 1];
  assertSays([reason, ...checks.map((check) => check.reason)].join('\n'), words);
});

defineChoice('suiteFunction', { capture, commandAdapter, envDiff, snapshot });

When(
  'I try to call {suiteFunction} with the arguments [{}]',
  function (this: Scenario, call: (...args: unknown[]) => unknown, list: string) {
    const args = this.of(Bench).parseArguments(`[${list}]`);
    return this.attempt(() => call(...args));
  },
);
