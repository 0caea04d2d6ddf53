import assert from 'node:assert/strict';
import fs from 'node:fs';
import { Then, When } from '@cucumber/cucumber';
import { InlineToolError } from 'inline-tool-executor';
import { commandAdapter, loadSuite, type Pins, pinsOf, type Suite, suiteHash } from 'inline-tool-executor/suite';
import { parse } from 'yaml';
import { assertSays } from '../support/matching.js';
import { defineChoice } from '../support/parameters.js';
import { Subjects } from '../support/subjects.js';
import type { Scenario } from '../support/world.js';

const AGENT = { command: ['agent', '{prompt}'], model: 'small', systemPrompt: 'Be brief.' };

/** The suite that was loaded last, and its pins at that time. */
class Loaded {
  file!: string;
  suite!: Suite;
  pins!: Pins;
}

When('{I} load the suite file {path}', function (this: Scenario, isTrying: boolean, path: string) {
  return this.act(isTrying, async () => {
    const file = this.locate(path);
    const suite = await loadSuite(file);
    this.of(Subjects).set('suite', JSON.parse(JSON.stringify(suite)));
    Object.assign(this.of(Loaded), { file, suite, pins: await pinsOf(suite, commandAdapter(AGENT)) });
  });
});

Then('the suite file is refused with these lines:', function (this: Scenario, text: string) {
  assert.ok(this.thrown instanceof InlineToolError, `It threw ${this.thrown}.`);
  assert.equal(this.thrown.code, 'invalid-file');
  const [found, lines] = [this.thrown.message.replaceAll(`${this.sandboxDir}/`, '').split('\n'), text.split('\n')];
  assert.equal(found.length, lines.length, found.join('\n'));
  lines.forEach((line, index) => assertSays(found[index], line));
});

type Saving = (text: string) => string | Buffer;

defineChoice<Saving>('suiteForm', {
  'with CRLF': (text) => text.replaceAll('\n', '\r\n'),
  'with a BOM': (text) => `\uFEFF${text}`,
  'as UTF-16': (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
  'as Windows-1252': (text) => Buffer.from(text, 'latin1'),
  'as JSON with tabs': (text) => JSON.stringify(parse(text), null, '\t'),
  'with comments and markers': (text) => `\n# A suite\n---\n${text}...\n`,
  'with its numbers in quotes': (text) => text.replace(/(repeats|exit_code, equals): (\d)/g, '$1: "$2"'),
  'with Windows paths': (text) => text.replace(/(skill|fixture|path): \S+/g, (pair) => pair.replaceAll('/', '\\')),
  'with one glob for a list': (text) => text.replace(/writes_only: \[(.*?)\]/, 'writes_only: $1'),
});

Then('the suite file reads the same when saved {suiteForm}', async function (this: Scenario, save: Saving) {
  const text = fs.readFileSync(this.locate('suite.yaml'), 'utf8');
  const saved = save(text);
  assert.notDeepEqual(Buffer.from(saved), Buffer.from(text));
  const [clean, other] = [await loadSuite(this.locate('suite.yaml')), await loadSuite(this.write('other.yaml', saved))];
  assert.deepEqual(other, clean);
  assert.equal(await suiteHash(other), await suiteHash(clean));
});

Then(
  /^(loaded again|as it was loaded), the suite has (?:no new pin|a new (\w+) pin)(?: for an agent with (\{.*\}))?$/,
  async function (this: Scenario, which: string, name?: string, agent?: string) {
    const { file, suite, pins } = this.of(Loaded);
    const adapter = commandAdapter({ ...AGENT, ...this.parse<object>(agent ?? '{}') });
    const now = await pinsOf(which === 'loaded again' ? await loadSuite(file) : suite, adapter);
    const moved = (Object.keys(now) as (keyof Pins)[]).filter((pin) => now[pin] !== pins[pin]);
    assert.deepEqual(moved, name ? [name] : []);
  },
);
