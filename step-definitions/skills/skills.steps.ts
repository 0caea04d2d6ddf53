import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { type DataTable, Given, Then, When } from '@cucumber/cucumber';
import { InlineToolError } from 'inline-tool-executor';
import { loadSkill, loadSkills, type Skill } from 'inline-tool-executor/skills';
import { PROJECT, type Scenario } from '../support/world.js';

export interface Loading extends Scenario {
  loaded: Skill;
  found: Awaited<ReturnType<typeof loadSkills>>;
}

export const HEAD = '---\nname: skill\ndescription: Does things\n';

/** As in a table's cell, `\n` in a step's text is a line break. */
const unfold = (text: string) => text.replaceAll('\\n', '\n');

export async function tryToLoad(scenario: Loading, path: string) {
  scenario.thrown = undefined;
  scenario.loaded = await loadSkill(path).catch((error) => void (scenario.thrown = error) as any);
}

function getSkill({ loaded, thrown }: Loading) {
  assert.ifError(thrown);
  return loaded;
}

function getTool(scenario: Loading, name: string): any {
  const tool = getSkill(scenario).tools.find((each) => each.name === name);
  return tool ?? assert.fail(`No tool is named ${name}.`);
}

Given(/^a SKILL.md with the further fields `([^]*)`$/, function (this: Scenario, fields) {
  this.write('{skill}/SKILL.md', `${HEAD}${this.expand(unfold(fields))}\n---\n`);
});

Given('a SKILL.md beside these files:', function (this: Scenario, files: DataTable) {
  this.write('{skill}/SKILL.md', `${HEAD}---\n`);
  for (const [path, text] of files.raw()) this.write(`{skill}/${path}`, `${text}\n`);
});

Given(/^small skills in "(.*)" at "(.*)"$/, function (this: Scenario, folder, paths) {
  for (const path of paths.split(', ')) {
    this.write(`${folder}/${path}/SKILL.md`, `---\nname: ${path.split('/').at(-1)}\ndescription: Small\n---\n`);
  }
});

Given('a FIFO where the skill file {string} should be', function (this: Scenario, path) {
  execFileSync('mkfifo', [this.locate(path)]);
});

When('loadSkill reads {string}', function (this: Loading, path) {
  return tryToLoad(this, this.expand(path.replace(/^(?=examples|features)/, `${PROJECT}/`)));
});

When('loadSkills searches {string}', async function (this: Loading, path) {
  this.found = await loadSkills(this.expand(path)).catch((error) => void (this.thrown = error) as any);
});

When(/^the loaded tool "(.*)" is called with (\{[^]*\})$/, async function (this: Loading, name, call) {
  await this.execute(getTool(this, name), {
    readPaths: [this.loaded.root],
    ...this.parse(call.replaceAll('\n', '\\n')),
  });
});

Then(/^the loaded skill has (\{.*\})$/, function (this: Loading, fields) {
  for (const [key, value] of Object.entries(this.parse(fields))) assert.deepEqual((getSkill(this) as any)[key], value);
});

Then('the loaded tools are {string}', function (this: Loading, names) {
  assert.equal(
    getSkill(this)
      .tools.map(({ name }) => name)
      .join(', '),
    names,
  );
});

Then(/^the loaded tool "(.*)" has (\{.*\})$/, function (this: Loading, name, fields) {
  for (const [key, value] of Object.entries(this.parse(fields)))
    assert.deepEqual(getTool(this, name)[key] ?? null, value);
});

Then(/^loadSkill gives (?:no warning|the one warning `(.*)`)$/, function (this: Loading, words) {
  const { warnings } = getSkill(this);
  assert.equal(warnings.length, words ? 1 : 0, warnings.join('\n'));
  if (words) assert.ok(warnings[0].includes(this.expand(words)), warnings[0]);
});

Then(/^the loader throws "([\w-]+)" with `(.*)`$/, function (this: Loading, code, words) {
  assert.ok(this.thrown instanceof InlineToolError, `It threw ${this.thrown}.`);
  assert.equal(this.thrown.code, code, this.thrown.message);
  assert.ok(this.thrown.message.includes(this.expand(words)), this.thrown.message);
});

Then('loadSkills finds {string}', function (this: Loading, names) {
  assert.equal(this.found.skills.map(({ name }) => name).join(', '), names);
});

Then('loadSkills reports:', function (this: Loading, table: DataTable) {
  const { problems } = this.found;
  assert.deepEqual(
    problems.map(({ path }) => path),
    table.raw().map(([path]) => this.expand(path)),
  );
  for (const [index, [, words]] of table.raw().entries())
    assert.ok(problems[index].message.includes(words), problems[index].message);
});

Then('loadSkills reports nothing', function (this: Loading) {
  assert.deepEqual(this.found.problems, []);
});

Then('the last skill that loadSkills found warns {string}', function (this: Loading, words) {
  assert.ok(this.found.skills.at(-1)!.warnings.join().includes(words));
});

Then(
  /^a copy of the skill has (the same|another) sha256 once "(.*)" is written$/,
  async function (this: Loading, outcome, path) {
    const copy = fs.mkdtempSync(join(this.names.outside, 'copy-'));
    fs.cpSync(this.loaded.root, copy, { recursive: true });
    this.write(join(copy, path), 'changed');
    assert.match(this.loaded.sha256, /^[\da-f]{64}$/);
    assert.equal((await loadSkill(copy)).sha256 === this.loaded.sha256, outcome === 'the same');
  },
);

Then('the warnings of loadSkill are about the lines {string}', function (this: Loading, lines) {
  assert.equal(
    getSkill(this)
      .warnings.map((warning) => /:(\d+): /.exec(warning)?.[1])
      .join(', '),
    lines,
  );
});

Then('the loaded description has {int} characters', function (this: Loading, length) {
  assert.equal(getSkill(this).description.length, length);
});

Then(/^the profile "(.*)" has `(.*)`$/, function (this: Scenario, path, words) {
  assert.ok(this.result.success, this.result.stderr);
  const report = fs.readFileSync(this.locate(path), 'utf8');
  assert.ok(report.includes(words), report);
});
