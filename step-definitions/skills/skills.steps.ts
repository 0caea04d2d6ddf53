import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { type DataTable, Given, Then, When } from '@cucumber/cucumber';
import type { CallOptions, InlineTool } from 'inline-tool-executor';
import { loadSkill, loadSkills, type Skill } from 'inline-tool-executor/skills';
import { assertContains } from '../support/matching.js';
import { Subjects } from '../support/subjects.js';
import { PROJECT, type Scenario } from '../support/world.js';

type Search = Awaited<ReturnType<typeof loadSkills>>;

export const HEAD = '---\nname: skill\ndescription: Does things\n';

export function tryToLoad(scenario: Scenario, path: string) {
  scenario.of(Subjects).set('loaded skill', undefined);
  return scenario.attempt(async () => scenario.of(Subjects).set('loaded skill', await loadSkill(path)));
}

export function getSkill(scenario: Scenario) {
  return scenario.of(Subjects).get<Skill>('loaded skill');
}

/** As in a table's cell, `\n` is a line break. */
Given('a SKILL.md with the further fields {code}', function (this: Scenario, fields) {
  this.write('{skill}/SKILL.md', `${HEAD}${fields.replaceAll('\\n', '\n')}\n---\n`);
});

Given('a SKILL.md beside these files:', function (this: Scenario, files: DataTable) {
  this.write('{skill}/SKILL.md', `${HEAD}---\n`);
  for (const [path, text] of files.raw()) this.write(`{skill}/${path}`, `${this.expand(text)}\n`);
});

Given(/^small skills in "(.*)" at "(.*)"$/, function (this: Scenario, folder, paths) {
  for (const path of paths.split(', ')) {
    this.write(`${folder}/${path}/SKILL.md`, `---\nname: ${path.split('/').at(-1)}\ndescription: Small\n---\n`);
  }
});

When('loadSkill reads {path}', function (this: Scenario, path) {
  return tryToLoad(this, path.replace(/^(?=examples|features)/, `${PROJECT}/`));
});

When('loadSkills searches {path}', function (this: Scenario, path) {
  return this.attempt(async () => this.of(Subjects).set('search', await loadSkills(path)));
});

When(/^the loaded tool "(.*)" is called with (\{[^]*\})$/, async function (this: Scenario, name, call) {
  const options = this.parse<CallOptions>(call.replaceAll('\n', '\\n'));
  await this.execute(getTool(this, name), { readPaths: [getSkill(this).root], ...options });
});

Then(/^the (loaded tools|skills found) are "(.*)"$/, function (this: Scenario, which, names) {
  const named = which === 'loaded tools' ? getSkill(this).tools : this.of(Subjects).get<Search>('search').skills;
  assert.equal(named.map((each) => each.name).join(', '), names);
});

Then('the loaded tool {path} has {fields}', function (this: Scenario, name, fields) {
  const tool = getTool(this, name);
  for (const key of Object.keys(fields)) assert.deepEqual(tool[key as keyof InlineTool] ?? null, fields[key]);
});

Then(/^loadSkill gives (?:no warning|the one warning `(.*)`)$/, function (this: Scenario, words) {
  const { warnings } = getSkill(this);
  assert.equal(warnings.length, words ? 1 : 0, warnings.join('\n'));
  if (words) assertContains(warnings[0], this.expand(words));
});

Then('loadSkills reports:', function (this: Scenario, table: DataTable) {
  const { problems } = this.of(Subjects).get<Search>('search');
  assert.deepEqual(
    problems.map(({ path }) => path),
    table.raw().map(([path]) => this.expand(path)),
  );
  for (const [index, [, words]] of table.raw().entries()) assertContains(problems[index].message, words);
});

Then(
  /^a copy of the skill has (the same|another) sha256 once "(.*)" is written$/,
  async function (this: Scenario, outcome, path) {
    const { root, sha256 } = getSkill(this);
    const copy = fs.mkdtempSync(join(this.names.outside, 'copy-'));
    fs.cpSync(root, copy, { recursive: true });
    this.write(join(copy, path), 'changed');
    assert.match(sha256, /^[\da-f]{64}$/);
    assert.equal((await loadSkill(copy)).sha256 === sha256, outcome === 'the same');
  },
);

function getTool(scenario: Scenario, name: string) {
  return getSkill(scenario).tools.find((each) => each.name === name) ?? assert.fail(`No tool is named ${name}.`);
}
