import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { Given, Then, When } from '@cucumber/cucumber';
import { ESLint } from 'eslint';
import fc from 'fast-check';
import * as suiteExports from 'inline-tool-executor/suite';
import { commandAdapter, compareRuns, loadSuite, pinsOf, RunStore, runSuite } from 'inline-tool-executor/suite';
import { MockAdapter } from 'inline-tool-executor/suite/testing';
import typescript from 'typescript-eslint';
import { parse } from 'yaml';
import { startHost } from '../support/host-program.js';
import { waitFor } from '../support/processes.js';
import { PROJECT, type Scenario } from '../support/world.js';
import { assertSays, measure, show, stateOf } from './state.js';

const AGENT = { command: ['agent', '{prompt}'], model: 'small', systemPrompt: 'Be brief.' };

When(/^I note the suite's pins$/, async function (this: Scenario) {
  stateOf(this).suite = await loadSuite(this.locate('suite.yaml'));
  stateOf(this).pins = await pinsOf(stateOf(this).suite, commandAdapter(AGENT));
});

Then(
  /^the pins that moved are "(.*)"(?:, for an agent with (\{.*\}))?$/,
  async function (this: Scenario, names, agent) {
    const adapter = commandAdapter({ ...AGENT, ...parse(agent ?? '{}') });
    const pins: any = await pinsOf(await loadSuite(this.locate('suite.yaml')), adapter);
    assert.equal(String(Object.keys(pins).filter((name) => pins[name] !== stateOf(this).pins[name])), names);
  },
);

Then('the suite that was loaded earlier has a new skill pin too', async function (this: Scenario) {
  const { suite, pins } = stateOf(this);
  assert.notEqual((await pinsOf(suite, commandAdapter(AGENT))).skill, pins.skill);
});

When(/^I measure a failing mock that has (\{.*\})$/, async function (this: Scenario, host) {
  await measure(this, new MockAdapter([{ exitCode: 1 }], parse(host)), { repeats: 10 });
});

Then(
  /^comparing the (?:two runs|stored runs "(\w+)" and "(\w+)") gives "(\w+)" and says "(.*)"$/,
  async function (this: Scenario, first, second, verdict, words) {
    const load = async (id: string) => (await openStore(this)).load(id);
    const [before, after] = first ? [await load(first), await load(second)] : stateOf(this).runs;
    const comparison = (stateOf(this).comparison = compareRuns(before, after));
    assert.equal(comparison.verdict, verdict, show(comparison));
    assertSays([comparison.reason, ...comparison.cases.map(({ reason }) => reason)].join('\n'), words);
  },
);

Then(/^the comparison has (\w+): (.*)$/, function (this: Scenario, field, value) {
  assert.deepEqual(stateOf(this).comparison[field], parse(value));
});

Then(
  'for any counts, the interval solves the score test, and only a gap is a regression',
  async function (this: Scenario) {
    const suite = await loadSuite(this.locate('suite.yaml'));
    const outcomes = fc.tuple(fc.nat(8), fc.nat(8)).filter(([passes, fails]) => passes + fails > 1);
    const runWith = async ([passes, fails]: number[]) => {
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
    await fc.assert(property, {
      seed: 8,
      numRuns: 15,
      examples: [
        [
          [8, 0],
          [0, 8],
        ],
      ],
    });
  },
);

const openStore = (scenario: Scenario) => RunStore.open(scenario.locate('.assay/runs'));

When('I measure a mock into a run store', async function (this: Scenario) {
  await measure(this, new MockAdapter([{ stdout: 'hi', files: { 'a.txt': '' } }]), { store: await openStore(this) });
});

When('I measure a mock into a run store whose folder has become a file', async function (this: Scenario) {
  const store = await openStore(this);
  fs.rmdirSync(store.dir);
  fs.writeFileSync(store.dir, '');
  await measure(this, new MockAdapter(), { store }).catch((error) => (stateOf(this).run = (this.thrown = error).run));
});

Then('the run store holds those runs in order, as indented JSON and nothing else', async function (this: Scenario) {
  const [store, { runs }] = [await openStore(this), stateOf(this)];
  const listed = await store.list();
  assert.deepEqual(await Promise.all(listed.map(({ id }) => store.load(id))), runs);
  assert.deepEqual(
    fs.readdirSync(store.dir),
    runs.map(({ id }) => `${id}.json`),
  );
  assert.match(fs.readFileSync(listed[0].file, 'utf8'), /^\{\n {2}"version": 2,\n/);
});

Given(
  /^the sample run record(?: of version (\d))? is stored as "(.*)"(?:, (cut short|as UTF-16|with .*))?$/,
  function (this: Scenario, version, id, how) {
    const text = fs.readFileSync(join(PROJECT, `features/samples/suite/run-v${version ?? 1}.json`), 'utf8');
    const saved =
      { 'cut short': text.slice(0, 500), 'as UTF-16': Buffer.from(`\uFEFF${text}`, 'utf16le') }[how as string] ??
      (how ? JSON.stringify({ ...JSON.parse(text), ...parse(how.slice(5)) }) : text);
    this.write(`.assay/runs/${id}.json`, saved);
  },
);

When('I load the run {string} from the store', async function (this: Scenario, id) {
  stateOf(this).run = (await (await openStore(this)).load(id).catch((error) => void (this.thrown = error)))!;
});

When('I save that run under the id {string}', async function (this: Scenario, id) {
  await (await openStore(this)).save({ ...stateOf(this).run, id }).catch((error) => (this.thrown = error));
});

Then('the run store lists {string}', async function (this: Scenario, entries) {
  const listed = await (await openStore(this)).list();
  assert.equal(listed.map((each: any) => `${each.id}: ${each.problem ? 'problem' : each.verdict}`).join(', '), entries);
});

Then(
  'a record is whole whenever it is read, while a host saves it again and again and is killed',
  async function (this: Scenario) {
    const store = await openStore(this);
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

Then('the main suite entry point has no MockAdapter', function () {
  assert.equal('MockAdapter' in suiteExports, false);
});

Then(/^the linter (refuses|allows) an import of "(.*)" in "(.*)"$/, async function (verb, specifier, filePath) {
  const linter = new ESLint({ cwd: PROJECT, overrideConfig: typescript.configs.disableTypeChecked as any });
  const [{ messages }] = await linter.lintText(`export { MockAdapter } from '${specifier}';\n`, { filePath });
  assert.deepEqual(
    messages.map(({ ruleId }) => ruleId),
    verb === 'refuses' ? ['no-restricted-imports'] : [],
  );
});
