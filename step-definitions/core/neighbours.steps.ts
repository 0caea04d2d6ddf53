import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { Given, Then, When } from '@cucumber/cucumber';
import { execa } from 'execa';
import { startHost } from '../support/host-program.js';
import type { Scenario } from '../support/world.js';

const HOLDS: Record<string, string> = {
  'open for appending': 'file = open(path, "a")',
  'open for reading': 'file = open(path)',
  // Python's own mmap would keep a descriptor.
  'mapped for writing': [
    'from ctypes import CDLL, c_long',
    'with open(path, "r+") as file: assert CDLL(None).mmap(None, c_long(5), 3, 1, file.fileno(), c_long(0)) != -1',
  ].join('\n'),
};

/** Runs `code`, and then each line that it is sent. */
async function startNeighbour(scenario: Scenario, path: string, code: string) {
  const program = `import sys\npath = sys.argv[1]\n${code}\nprint()\nfor line in sys.stdin: exec(line); print()`;
  const neighbour = execa('python3', ['-u', '-c', program, scenario.locate(path)], { reject: false });
  scenario.endNeighbour = () => (neighbour.kill('SIGKILL'), neighbour);
  scenario.tellNeighbour = (line: string) => (neighbour.stdin.write(`${line}\n`), once(neighbour.stdout, 'data'));
  scenario.defer(scenario.endNeighbour);
  await once(neighbour.stdout, 'data');
}

Given(/^another process has "(.*)" (\w+ for \w+)$/, async function (this: Scenario, path, how) {
  await startNeighbour(this, path, HOLDS[how]);
});

Given(
  'another process holds the database {string} open in WAL mode, with one row',
  async function (this: Scenario, path) {
    const script = 'pragma journal_mode = wal; create table t (n); insert into t values (1)';
    await startNeighbour(this, path, `import sqlite3\ndb = sqlite3.connect(path)\ndb.executescript("${script}")`);
  },
);

When('that process inserts a row and is killed', async function (this: Scenario) {
  await this.tellNeighbour('db.executescript("insert into t values (2)")');
  await this.endNeighbour();
});

When('that process ends', async function (this: Scenario) {
  await this.endNeighbour();
});

Then('the database {string} has {int} rows', function (this: Scenario, path, count) {
  const code = 'import sqlite3, sys; print(len(sqlite3.connect(sys.argv[1]).execute("select * from t").fetchall()))';
  assert.equal(Number(execFileSync('python3', ['-c', code, this.locate(path)])), count);
});

Given(
  /^another host, with (the same|another) state folder, is stopped while it holds the lock$/,
  async function (this: Scenario, place) {
    const stateDir = place === 'another' ? `${this.folder}/other-state` : this.names.state;
    this.host = startHost(
      this,
      `const { renameSync } = fs;
      fs.renameSync = (from, to) => {
        if (from.endsWith('/pending')) fs.writeSync(1, 'stopping'), process.kill(process.pid, 'SIGSTOP');
        renameSync(from, to);
      };
      await (await SkillContext.open({ sandboxDir, stateDir: '${stateDir}' })).write('theirs', '');`,
    );
    await once(this.host.stdout, 'data');
  },
);

When('I execute the inline tool twice at once, and cancel each while it waits', async function (this: Scenario) {
  // The second in line gives up first, so it cannot be waiting on the first one's signal.
  const first = new AbortController();
  await this.executor.warm(this.context);
  const waiting = this.execute(this.tool, { signal: first.signal });
  await this.execute(this.tool, { signal: AbortSignal.timeout(4000) });
  first.abort();
  await waiting;
});

Then('each call is cancelled, naming the stopped host', function (this: Scenario) {
  const named = this.results.map(({ error }) => [error?.code, /process (\d+)/.exec(error?.message)?.[1]]);
  assert.deepEqual(named, Array(2).fill(['cancelled', String(this.host.pid)]));
});

When('the stopped host goes on', async function (this: Scenario) {
  this.host.kill('SIGCONT');
  assert.equal((await this.host).exitCode, 0);
});
