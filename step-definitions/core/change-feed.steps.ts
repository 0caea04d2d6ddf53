import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { mock } from 'node:test';
import { type DataTable, Given, Then, When } from '@cucumber/cucumber';
import { waitFor } from '../support/processes.js';
import { diagnose } from '../support/requirements.js';
import type { Scenario } from '../support/world.js';

const DESCRIBE = `
import os
for folder, folders, files in sorted(os.walk(".")):
    for path in sorted(os.path.join(folder, name) for name in folders + files):
        held = os.readlink(path) if os.path.islink(path) else os.path.isfile(path) and open(path).read()
        print(path, oct(os.lstat(path).st_mode), held)
`;

/** The first call makes the copy and walks it. With no spares, every later call gets that copy. */
Given(/^a followed copy(?: under (landlock))?$/, async function (this: Scenario, isolation) {
  Object.assign(this.executorOptions, { spares: 0 }, isolation && { isolation });
  await this.open({ writable: true, staging: 'copy' });
  for (let calls = 0; calls < 2; calls++) assert.equal((await this.execute({ code: 'pass' })).error, undefined);
});

Then('a call that writes a file looks at nothing in {path}', async function (this: Scenario, folder) {
  const lstat = mock.method(fs, 'lstatSync');
  const { committed } = await this.execute({ code: 'open("out.txt", "a").write("x")' }).finally(() =>
    lstat.mock.restore(),
  );
  const paths = lstat.mock.calls.map((call) => String(call.arguments[0]));
  assert.ok(committed && paths.some((path) => path.endsWith('/out.txt')));
  assert.equal(paths.filter((path) => path.includes(`/${folder}/`)).length, 0);
});

Then('five calls in a row find the same copy of {path}', async function (this: Scenario, input) {
  const tool = { code: 'import os; open("out.txt", "a").write("x"); return os.stat(input_data).st_ino' };
  for (let calls = 0; calls < 5; calls++) assert.equal((await this.execute(tool, { input })).error, undefined);
  assert.equal(new Set(this.results.map(({ value }) => value)).size, 1);
});

Then('the next call sees the directory as it is', function (this: Scenario) {
  return compareViews(this);
});

Then('the next call sees the directory as it is after each of:', async function (this: Scenario, table: DataTable) {
  for (const [command] of table.raw()) {
    execFileSync('/bin/sh', ['-ec', this.expand(command)], { cwd: this.sandboxDir });
    await compareViews(this, command);
    // What a tool opened is looked at again before the next call, which would cover for a missed event.
    await this.execute({ code: 'pass' });
  }
});

When(/^the feed's helper is killed( in host\.meanwhile\(\))?$/, async function (this: Scenario, isLater) {
  const kill = async () => {
    process.kill(findHelper(), 'SIGKILL');
    await waitFor(() => listHelpers().length === 0);
  };
  if (isLater) this.call.functions = { meanwhile: kill };
  else await kill();
});

Given("the feed's helper is stopped until its queue overflows in host.meanwhile\\()", function (this: Scenario) {
  const pid = findHelper();
  const meanwhile = async () => {
    process.kill(pid, 'SIGSTOP');
    await waitFor(() => /\) T /.test(fs.readFileSync(`/proc/${pid}/stat`, 'latin1')));
    const [place] = fs.readdirSync(`${this.names.state}/mirrors`);
    const most = Number(fs.readFileSync('/proc/sys/fs/inotify/max_queued_events', 'utf8'));
    // Two names in turn, since the kernel merges an event with an equal one before it.
    for (let count = 0; count <= most; count++)
      fs.closeSync(fs.openSync(`${this.names.state}/mirrors/${place}/app/more/${1 + (count % 2)}`, 'r'));
  };
  this.call.functions = { meanwhile, resume: () => process.kill(pid, 'SIGCONT') };
});

Then('no helper feeds changes', function () {
  assert.deepEqual(listHelpers(), []);
});

async function compareViews(scenario: Scenario, moment = '') {
  const { python } = (await diagnose()).interpreters;
  const { error, changes, stdout } = await scenario.execute({ code: DESCRIBE }, {});
  const expected = String(execFileSync(python!, ['-S', '-c', DESCRIBE], { cwd: scenario.sandboxDir }));
  assert.deepEqual([moment, error, changes, stdout.split('\n')], [moment, undefined, [], expected.split('\n')]);
}

function findHelper() {
  const helpers = listHelpers();
  assert.equal(helpers.length, 1);
  return helpers[0];
}

/** Among this process's own children. */
function listHelpers() {
  const read = (pid: string, name: string) => {
    try {
      return fs.readFileSync(`/proc/${pid}/${name}`, 'latin1');
    } catch {
      return '';
    }
  };
  return fs
    .readdirSync('/proc')
    .filter((pid) => read(pid, 'status').includes(`\nPPid:\t${process.pid}\n`))
    .filter((pid) => read(pid, 'cmdline').includes('inotify_add_watch'))
    .map(Number);
}
