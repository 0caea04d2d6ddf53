import fs from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { Given, Then, When } from '@cucumber/cucumber';
import { findProcesses, waitFor } from '../support/processes.js';
import type { Scenario } from '../support/world.js';

function findInterpreters(scenario: Scenario) {
  const found = findProcesses(scenario.folder).filter(({ command }) => /^\S*python\S* -B -u /.test(command));
  return found.filter(({ pid }) => !scenario.killed?.includes(pid));
}

Given('a spare is ready', async function (this: Scenario) {
  await this.executor.warm(this.context);
});

Given('the context is closed and opened again', async function (this: Scenario) {
  await this.context.close();
  await this.open(this.contextOptions);
});

When('I warm {int} contexts with different policies', async function (this: Scenario, count) {
  for (let index = 0; index < count; index++)
    await this.executor.warm(await this.open({ env: { INDEX: String(index) } }));
});

When("executors are closed at each moment of a spare's start", async function (this: Scenario) {
  for (let pauseMs = 0; pauseMs < 12; pauseMs++) {
    const executor = this.createExecutor();
    await executor.execute({ code: 'pass' }, this.context);
    await setTimeout(pauseMs);
    await executor.close();
  }
});

When('the waiting interpreter is killed', async function (this: Scenario) {
  await this.executor.warm(this.context);
  const [{ pid }] = findInterpreters(this);
  this.killed = [...(this.killed ?? []), pid];
  process.kill(pid, 'SIGKILL');
});

Then('{int} interpreters are waiting', async function (this: Scenario, count) {
  await waitFor(() => findInterpreters(this).length === count, 15_000);
});

Then('after a while none is waiting', async function (this: Scenario) {
  await waitFor(async () => (await setTimeout(500), findInterpreters(this).length === 0), 60_000);
});

Given(
  'a spare waits on a directory that was replaced, and an earlier inode number has recurred',
  async function (this: Scenario) {
    // Whether a number recurs is up to the file system. Moving the first directory away and back has the same effect.
    const first = `${this.sandboxDir}-first`;
    await this.execute({ code: 'pass' });
    fs.renameSync(this.sandboxDir, first);
    fs.mkdirSync(this.sandboxDir);
    await waitFor(() => findInterpreters(this).length === 1, 15_000);
    fs.rmdirSync(this.sandboxDir);
    fs.renameSync(first, this.sandboxDir);
  },
);
