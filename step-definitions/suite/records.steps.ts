import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { Given, Then, When } from '@cucumber/cucumber';
import fc from 'fast-check';
import { compareRuns, loadSuite, type Run, runSuite } from 'inline-tool-executor/suite';
import { MockAdapter } from 'inline-tool-executor/suite/testing';
import { Shell } from '../cli/shell.js';
import { startHost } from '../support/host-program.js';
import { assertSays, show } from '../support/matching.js';
import { waitFor } from '../support/processes.js';
import { Subjects } from '../support/subjects.js';
import { PROJECT, type Scenario } from '../support/world.js';
import { Bench } from './bench.js';

Given(
  /^the sample run record of version (\d+) is stored as "(.*)"(?:, with (\{.*\}))?$/,
  function (this: Scenario, version: number, id: string, fields?: string) {
    const text = fs.readFileSync(join(PROJECT, `features/samples/suite/run-v${version}.json`), 'utf8');
    const saved = fields ? JSON.stringify({ ...JSON.parse(text), ...this.parse<object>(fields) }) : text;
    this.write(`.assay/runs/${id}.json`, saved);
  },
);

When('{I} load the run {path} from the store', function (this: Scenario, isTrying: boolean, id: string) {
  const bench = this.of(Bench);
  return this.act(isTrying, async () => bench.note(await (await bench.openStore()).load(id)));
});

Then('the run store lists {text}', async function (this: Scenario, entries: string) {
  const listed = await (await this.of(Bench).openStore()).list();
  const found = listed.map((each) => `${each.id}: ${each.problem === undefined ? each.verdict : 'problem'}`);
  assert.equal(found.join(', '), entries);
});

Then("the shell's JSON is the run that was stored", function (this: Scenario) {
  const run: Run = JSON.parse(this.of(Shell).last.stdout);
  assert.deepEqual(run, JSON.parse(fs.readFileSync(this.locate(`.assay/runs/${run.id}.json`), 'utf8')));
  this.of(Bench).note(run);
});

Then(/^the last two runs are the same( but for their ids and times)?$/, function (this: Scenario, isLoose?: string) {
  const blur = (run: Run): unknown =>
    JSON.parse(JSON.stringify({ ...run, id: '', startedAt: '' }, (key, value) => (key === 'durationMs' ? 0 : value)));
  const [first, second] = this.of(Bench).lastTwo.map((run) => (isLoose ? blur(run) : run));
  assert.deepEqual(second, first);
});

Then('comparing the last two runs gives {path} and says {text}', function (this: Scenario, verdict, words) {
  const [before, after] = this.of(Bench).lastTwo;
  const comparison = compareRuns(before, after);
  this.of(Subjects).set('comparison', comparison);
  assert.equal(comparison.verdict, verdict, show(comparison));
  assertSays([comparison, ...comparison.cases].map(({ reason }) => reason).join('\n'), words);
});

Then(
  'for any counts, the interval solves the score test, and only a gap is a regression',
  async function (this: Scenario) {
    const suite = await loadSuite(this.locate('suite.yaml'));
    const outcomes = fc.record({ passes: fc.nat(8), fails: fc.nat(8) }).filter((it) => it.passes + it.fails > 1);
    const runWith = async ({ passes, fails }: { passes: number; fails: number }) => {
      const adapter = new MockAdapter(({ attempt }) => ({ exitCode: attempt <= passes ? 0 : 1 }));
      const run = await runSuite(suite, adapter, { repeats: passes + fails });
      // Each end is a rate from which the observed one lies 1.96 standard errors away.
      for (const end of run.cases[0].interval) {
        const distance = Math.abs(passes / (passes + fails) - end);
        assert.ok(Math.abs(distance - 1.959964 * Math.sqrt((end * (1 - end)) / (passes + fails))) < 1e-6);
      }
      return run;
    };
    const property = fc.asyncProperty(outcomes, outcomes, async (old, now) => {
      const [before, after] = [await runWith(old), await runWith(now)];
      const isWorse = compareRuns(before, after).verdict === 'regression';
      assert.equal(isWorse, after.cases[0].interval[1] < before.cases[0].interval[0]);
      assert.equal(compareRuns(after, before).verdict === 'improvement', isWorse);
    });
    const [best, worst] = [
      { passes: 8, fails: 0 },
      { passes: 0, fails: 8 },
    ];
    await fc.assert(property, { seed: 8, numRuns: 15, examples: [[best, worst]] });
  },
);

Then(
  'a record is whole whenever it is read, while a host saves it again and again and is killed',
  async function (this: Scenario) {
    const store = await this.of(Bench).openStore();
    const code = `
    const store = await (await import('inline-tool-executor/suite')).RunStore.open(sandboxDir + '/.assay/runs');
    const run = { ...(await store.load('old')), id: 'busy', suite: 'x'.repeat(2_000_000) };
    for (let repeats = 1; repeats < 5000; repeats++) await store.save({ ...run, repeats });`;
    const host = startHost(this, code);
    await waitFor(() => fs.existsSync(join(store.dir, 'busy.json')));
    const seen = new Set();
    await waitFor(async () => seen.add((await store.load('busy')).repeats).size >= 15, 60_000);
    host.kill('SIGKILL');
    await host;
    assert.equal((await store.load('busy')).suite.length, 2_000_000);
  },
);
