import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { Given, Then, When } from '@cucumber/cucumber';
import { parse } from 'yaml';
import { findProcesses, waitFor } from '../support/processes.js';
import { PROJECT, type Scenario } from '../support/world.js';
import { assertSays, splitWords, startCommand, stateOf } from './state.js';

const ON_A_TERMINAL = [
  'python3',
  '-c',
  'import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))',
];

Given("a copy of the example skill's suite", function (this: Scenario) {
  fs.cpSync(join(PROJECT, 'examples'), this.sandboxDir, { recursive: true });
});

When(/^a suite's author runs `inline-tool (.*)`( on a terminal)?$/, async function (this: Scenario, line, terminal) {
  fs.mkdirSync(this.sandboxDir, { recursive: true });
  const options = terminal ? { within: ON_A_TERMINAL, env: { TERM: 'xterm', NO_COLOR: '' }, stdin: 'pipe' } : {};
  stateOf(this).command = await startCommand(this, splitWords(this, line), options);
});

When(/^a suite's author starts `inline-tool (.*)`$/, function (this: Scenario, line) {
  stateOf(this).running = startCommand(this, splitWords(this, line));
});

When(/^the suite's command gets (SIG\w+) once "(.*)" exists$/, async function (this: Scenario, signal, path) {
  await waitFor(() => fs.existsSync(this.locate(path)));
  stateOf(this).running.kill(signal);
  stateOf(this).command = await stateOf(this).running;
});

When("the suite's command ends", async function (this: Scenario) {
  stateOf(this).command = await stateOf(this).running;
});

Then(/^the author gets status (\d+)(?: and reads "(.*)")?$/, function (this: Scenario, status, words) {
  const { exitCode, all } = stateOf(this).command;
  assert.equal(exitCode, Number(status), all);
  assertSays(all, this.expand(words ?? ''));
});

Then('the author reads:', function (this: Scenario, lines: string) {
  assertSays(stateOf(this).command.all, this.expand(lines));
});

Then('the author never reads {string}', function (this: Scenario, text) {
  const { all } = stateOf(this).command;
  assert.ok(!all.includes(text), all);
});

Then('the author sees no control character', function (this: Scenario) {
  assert.doesNotMatch(stateOf(this).command.all, /[^\P{Cc}\n]/u);
});

Then('what the author got is the stored record, as JSON', function (this: Scenario) {
  const run = JSON.parse(stateOf(this).command.stdout);
  assert.deepEqual(run, JSON.parse(fs.readFileSync(this.locate(`.assay/runs/${run.id}.json`), 'utf8')));
  stateOf(this).runs.push((stateOf(this).run = run));
});

Then('no process of the agent is left', async function (this: Scenario) {
  await waitFor(() => findProcesses(this.folder).length === 0, 10_000);
});

// Python's parsers stand in for a CI server's and a browser's. Each gives [tag, attributes, text] for every element.
const PARSERS: Record<string, string> = {
  xml: `
import json, sys, xml.etree.ElementTree as tree
print(json.dumps([[each.tag, each.attrib, each.text or ""] for each in tree.parse(sys.argv[1]).iter()]))`,
  html: `
import html.parser, json, sys
found = []
class Parser(html.parser.HTMLParser):
    def handle_starttag(self, tag, attributes): found.append([tag, dict(attributes), ""])
    def handle_data(self, text):
        if found: found[-1][2] += text
Parser().feed(open(sys.argv[1], encoding="utf-8").read())
print(json.dumps(found))`,
};

function readElements(scenario: Scenario, path: string): [string, Record<string, string>, string][] {
  const script = PARSERS[path.split('.').at(-1)!];
  return JSON.parse(execFileSync('python3', ['-c', script, scenario.locate(path)], { encoding: 'utf8' }));
}

Then(/^the report "(.*)" has an? <(\w+)> with (\{.*\})$/, function (this: Scenario, path, tag, given) {
  const { text: words = '', ...wanted } = parse(given);
  const candidates = readElements(this, path).filter(([name]) => name === tag);
  const fits = ([, attributes, text]: any) =>
    text.includes(words) && Object.entries(wanted).every(([name, value]) => attributes[name] === String(value));
  assert.ok(candidates.some(fits), JSON.stringify(candidates));
});

Then('the report {string} runs nothing and refers to nothing outside itself', function (this: Scenario, path) {
  for (const [tag, attributes, text] of readElements(this, path)) {
    assert.doesNotMatch(tag, /^(script|img|link|iframe|object|b)$/);
    for (const [name, value] of Object.entries(attributes))
      assert.doesNotMatch(`${name}=${value}`, /^(on|src|href=[^#])/);
    if (tag === 'style') assert.doesNotMatch(text, /url\(|@import/);
  }
});

Then(
  /^in an installation without bullmq, `inline-tool (.*)` says "(.*)"$/,
  async function (this: Scenario, line, words) {
    const home = join(this.folder, 'installed');
    const { dependencies } = JSON.parse(fs.readFileSync(join(PROJECT, 'package.json'), 'utf8'));
    if (!fs.existsSync(home)) {
      fs.mkdirSync(join(home, 'node_modules'), { recursive: true });
      for (const name of ['dist', 'package.json'])
        fs.cpSync(join(PROJECT, name), join(home, name), { recursive: true });
      for (const name of Object.keys(dependencies)) {
        fs.symlinkSync(join(PROJECT, 'node_modules', name), join(home, 'node_modules', name));
      }
    }
    assertSays((await startCommand(this, splitWords(this, line), { home })).all, words);
  },
);
