import fs from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { Given, Then, When } from '@cucumber/cucumber';
import { findProcesses, isConfined, waitFor } from '../support/processes.js';
import type { Scenario } from '../support/world.js';

class Spares {
  readonly killed: number[] = [];

  constructor(private readonly scenario: Scenario) {}

  /** The process ids of the interpreters that wait. A parent and a supervisor look the same, but are not confined. */
  list() {
    return findProcesses(this.scenario.folder)
      .filter(({ pid, command }) => /^\S*python\S* -B -u /.test(command) && !this.killed.includes(pid))
      .map(({ pid }) => pid)
      .filter(isConfined);
  }
}

Given('the executor is warmed', async function (this: Scenario) {
  await this.executor.warm(this.context);
});

When("executors are closed at each moment of a spare's start", async function (this: Scenario) {
  for (let pauseMs = 0; pauseMs < 12; pauseMs++) {
    const executor = this.createExecutor();
    await executor.execute({ code: 'pass' }, this.context);
    await setTimeout(pauseMs);
    await executor.close();
  }
});

When('the waiting spare is killed', async function (this: Scenario) {
  await this.executor.warm(this.context);
  const [pid] = this.of(Spares).list();
  this.of(Spares).killed.push(pid);
  process.kill(pid, 'SIGKILL');
});

Then(/^(within a minute, )?(\d+) spares? (?:is|are) waiting$/, async function (this: Scenario, isPatient, count) {
  const isSo = () => this.of(Spares).list().length === Number(count);
  await (isPatient ? waitFor(async () => (await setTimeout(500), isSo()), 60_000) : waitFor(isSo, 15_000));
});

Given(
  'a spare waits on a directory that was replaced, and an earlier inode number has recurred',
  async function (this: Scenario) {
    // Whether a number recurs is up to the file system. Moving the first directory away and back has the same effect.
    const first = `${this.sandboxDir}-first`;
    await this.execute({ code: 'pass' });
    fs.renameSync(this.sandboxDir, first);
    fs.mkdirSync(this.sandboxDir);
    await waitFor(() => this.of(Spares).list().length === 1, 15_000);
    fs.rmdirSync(this.sandboxDir);
    fs.renameSync(first, this.sandboxDir);
  },
);
