import assert from 'node:assert/strict';
import { once } from 'node:events';
import { Given, Then, When } from '@cucumber/cucumber';
import { execa, type ResultPromise } from 'execa';
import { startHost } from '../support/host-program.js';
import { defineChoice } from '../support/parameters.js';
import type { Scenario } from '../support/world.js';

/** A Python program that holds a file, and runs each line that it is sent. */
class Holder {
  process!: ResultPromise<{ reject: false }>;

  async kill() {
    this.process.kill('SIGKILL');
    await this.process;
  }
}

class StoppedHost {
  process!: ReturnType<typeof startHost>;
}

defineChoice('fileHold', {
  'open for appending': 'file = open(path, "a")',
  'open for reading': 'file = open(path)',
  // Python's own mmap would keep a descriptor.
  'mapped for writing': [
    'from ctypes import CDLL, c_long',
    'with open(path, "r+") as file: assert CDLL(None).mmap(None, c_long(5), 3, 1, file.fileno(), c_long(0)) != -1',
  ].join('\n'),
  'open as a database in WAL mode, with one row': [
    'import sqlite3',
    'db = sqlite3.connect(path)',
    'db.executescript("pragma journal_mode = wal; create table t (n); insert into t values (1)")',
  ].join('\n'),
});

Given('another process has {path} {fileHold}', async function (this: Scenario, path, code) {
  const program = `import sys\npath = sys.argv[1]\n${code}\nprint()\nfor line in sys.stdin: exec(line); print()`;
  const holder = this.of(Holder);
  holder.process = execa('python3', ['-u', '-c', program, this.locate(path)], { reject: false });
  this.defer(() => holder.kill());
  await once(holder.process.stdout, 'data');
});

When(/^that process (inserts a row and )?is killed$/, async function (this: Scenario, inserts) {
  const holder = this.of(Holder);
  if (inserts) {
    holder.process.stdin.write('db.executescript("insert into t values (2)")\n');
    await once(holder.process.stdout, 'data');
  }
  await holder.kill();
});

Given(
  /^another host, with (the same|another) state folder, is stopped while it holds the lock$/,
  async function (this: Scenario, place) {
    const stateDir = place === 'another' ? `${this.folder}/other-state` : this.names.state;
    this.of(StoppedHost).process = startHost(
      this,
      `const { renameSync } = fs;
      fs.renameSync = (from, to) => {
        if (from.endsWith('/pending')) fs.writeSync(1, 'stopping'), process.kill(process.pid, 'SIGSTOP');
        renameSync(from, to);
      };
      await (await SkillContext.open({ sandboxDir, stateDir: '${stateDir}' })).write('theirs', '');`,
    );
    await once(this.of(StoppedHost).process.stdout, 'data');
  },
);

Then(
  'two calls that wait for the lock can each be cancelled, and name the stopped host',
  async function (this: Scenario) {
    // The second in line gives up first, so it cannot be waiting on the first one's signal.
    const first = new AbortController();
    await this.executor.warm(this.context);
    const waiting = this.execute(this.tool, { signal: first.signal });
    await this.execute(this.tool, { signal: AbortSignal.timeout(4000) });
    first.abort();
    await waiting;
    const named = this.results.map(({ error }) => [error?.code, /process (\d+)/.exec(error?.message ?? '')?.[1]]);
    assert.deepEqual(named, Array(2).fill(['cancelled', String(this.of(StoppedHost).process.pid)]));
  },
);

When('the stopped host goes on', async function (this: Scenario) {
  this.of(StoppedHost).process.kill('SIGCONT');
  assert.equal((await this.of(StoppedHost).process).exitCode, 0);
});
