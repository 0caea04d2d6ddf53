// Shell commands that start in the sandbox, with no isolation and no word to the library.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { Given, Then, When } from '@cucumber/cucumber';
import { execa } from 'execa';
import type { Scenario } from '../support/world.js';

When('someone runs {code}', async function (this: Scenario, command) {
  await run(this, command);
});

Given('host.meanwhile\\() runs {code}', function (this: Scenario, command) {
  this.call.functions = { meanwhile: () => run(this, command) };
});

Then('running {code} prints {text}', async function (this: Scenario, command, text) {
  assert.equal(await run(this, command), text);
});

async function run({ sandboxDir }: Scenario, command: string) {
  fs.mkdirSync(sandboxDir, { recursive: true });
  return (await execa('/bin/sh', ['-ec', command], { cwd: sandboxDir, stdin: 'ignore' })).stdout;
}
