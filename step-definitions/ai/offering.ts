// What the scenarios of the AI SDK, MCP and the command share.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { Given, Then } from '@cucumber/cucumber';
import { findProcesses, waitFor } from '../support/processes.js';
import type { Scenario } from '../support/world.js';

export interface Offering extends Scenario {
  offered?: any[];
  runCode?: boolean;
  /** The tools as the other side saw them. */
  listed: any[];
  /** What the model got for its last call. */
  told: { text: string; report: any; isError?: boolean };
}

export const pickPath = (object: any, path: string) => path.split('.').reduce((value, key) => value?.[key], object);

/** Mappings may have more keys than those expected. `null` stands for one that is absent. */
export function assertMatches(actual: any, expected: any) {
  const trim = (value: any, model: any): any => {
    if (typeof model !== 'object' || model === null || typeof value !== 'object' || value === null)
      return value ?? null;
    if (Array.isArray(value)) return value.map((item, index) => trim(item, model[index]));
    return Object.fromEntries(Object.keys(model).map((key) => [key, trim(value[key], model[key])]));
  };
  assert.deepEqual(trim(actual, expected), expected);
}

/** The tool of the step below, by the name that it gives itself once it has written its file. */
export function findSleeper(scenario: Scenario) {
  return findProcesses(scenario.folder).find(
    ({ command }) => command.includes('time.sleep(100) #') && !command.includes('execv'),
  );
}

Given('these tools are offered:', function (this: Offering, yaml) {
  this.offered = this.parse(yaml);
});

Given('run_code is offered too', function (this: Offering) {
  this.runCode = true;
});

Given('the skill has a script "nap" that writes a file and then sleeps', function (this: Offering) {
  this.write('{skill}/SKILL.md', '---\nname: skill\ndescription: Sleeps\n---\n');
  const code = [
    'import os, sys',
    'with open("half.txt", "w") as file: file.write("half")',
    'print("asleep", flush=True)',
    `os.execv(sys.executable, [sys.executable, "-c", "import time; time.sleep(100) # ${this.folder}"])`,
  ];
  this.write('{skill}/scripts/nap.py', code.join('\n'));
  this.offered = [{ name: 'nap', root: this.names.skill, script: 'scripts/nap.py' }];
});

Then('the sleeping script has been ended, and its file was not kept', async function (this: Offering) {
  await waitFor(() => !findSleeper(this), 20_000);
  assert.equal(fs.existsSync(this.locate('half.txt')), false);
});
