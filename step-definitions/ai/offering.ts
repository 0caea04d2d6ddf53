// What the scenarios of the AI SDK, MCP and the command share.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { Given, Then } from '@cucumber/cucumber';
import type { InlineTool } from 'inline-tool-executor';
import type { Toolset } from 'inline-tool-executor/ai';
import { assertLike, assertSays, says } from '../support/matching.js';
import { findProcesses, waitFor } from '../support/processes.js';
import { Subjects } from '../support/subjects.js';
import type { Scenario } from '../support/world.js';

export { assertLike };

/** The tools that a model is offered, and what it was told. */
export class Offering {
  tools: InlineTool[] = [];
  runCode?: boolean;
  /** The rest of the toolset. */
  more: Partial<Toolset> = {};
  route = 'OpenAI-compatible';
  clientName = 'scenario';
  /** The tools as the other side saw them. */
  listed: { name: string; description?: string }[] = [];
  /** The report of the last call, as it was sent. */
  text = '';
  /** Unset where the protocol has no such flag. */
  isError?: boolean;
  /** In base64. */
  images: string[] = [];

  constructor(private readonly scenario: Scenario) {}

  toToolset(): Toolset {
    const { executor, session, target } = this.scenario;
    return { executor, context: session ?? target, tools: this.tools, runCode: this.runCode, ...this.more };
  }

  describe(name: string) {
    return this.listed.find((each) => each.name === name)?.description ?? assert.fail(`${name} is not offered.`);
  }

  noteReport(text: string, isError?: boolean, images: string[] = []) {
    Object.assign(this, { text, isError, images });
    this.scenario.of(Subjects).set('tool report', JSON.parse(text));
  }
}

/** The tool of the step below, by the name that it gives itself once it has written its file. */
export function findSleeper(scenario: Scenario) {
  return findProcesses(scenario.folder).find(
    ({ command }) => command.includes('time.sleep(100) #') && !command.includes('execv'),
  );
}

Given('these tools are offered:', function (this: Scenario, yaml) {
  this.of(Offering).tools = this.parse(yaml);
});

Given('run_code is offered too', function (this: Scenario) {
  this.of(Offering).runCode = true;
});

Given('the skill has a script "nap" that writes a file and then sleeps', function (this: Scenario) {
  this.write('{skill}/SKILL.md', '---\nname: skill\ndescription: Sleeps\n---\n');
  const code = [
    'import os, sys',
    'with open("half.txt", "w") as file: file.write("half")',
    'print("asleep", flush=True)',
    `os.execv(sys.executable, [sys.executable, "-c", "import time; time.sleep(100) # ${this.folder}"])`,
  ];
  this.write('{skill}/scripts/nap.py', code.join('\n'));
  this.of(Offering).tools = [{ name: 'nap', root: this.names.skill, script: 'scripts/nap.py' }];
});

Then('the sleeping script has been ended, and its file was not kept', async function (this: Scenario) {
  await waitFor(() => !findSleeper(this), 20_000);
  assert.equal(fs.existsSync(this.locate('half.txt')), false);
});

Then('the offered names are {text}', function (this: Scenario, names) {
  const { listed } = this.of(Offering);
  assert.equal(listed.map(({ name }) => name).join(', '), names);
});

Then('the offer of {path} has {fields}', function (this: Scenario, name, fields) {
  const offer = this.of(Offering).listed.find((each) => each.name === name);
  assertLike(offer, fields);
});

Then('the description of {path} says {text}', function (this: Scenario, name, words) {
  assertSays(this.of(Offering).describe(name), words);
});

Then('the description of {path} does not say {text}', function (this: Scenario, name, words) {
  const description = this.of(Offering).describe(name);
  assert.equal(says(description, words), false, description);
});

Then(/^the tool report is (not )?flagged as an error$/, function (this: Scenario, not) {
  assert.equal(this.of(Offering).isError, !not);
});

Then('the tool report is well-formed text of 20 to 24 KiB', function (this: Scenario) {
  const { text } = this.of(Offering);
  const bytes = Buffer.byteLength(text);
  assert.ok(bytes > 20 * 1024 && bytes <= 24 * 1024, `It has ${bytes} bytes.`);
  assert.doesNotMatch(text, /\\ud[89a-f]/);
});
