import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { After, Before, BeforeAll } from '@cucumber/cucumber';
import { findProcesses, waitFor } from './processes.js';
import { diagnose, findObstacle } from './requirements.js';
import { PROJECT, type Scenario } from './world.js';

const SYSTEM_TMP = fs.realpathSync(tmpdir());

// Each new executor would ask a version manager's shim for its Python, which takes longer than most calls do.
// interpreters.feature has a shim of its own.
BeforeAll({ timeout: 120_000 }, async () => {
  const { python } = (await diagnose()).interpreters;
  const folders = process.env.PATH?.split(':') ?? [];
  const at = folders.findIndex((folder) => fs.existsSync(join(folder, 'python3')));
  if (python && folders[at]?.endsWith('/shims')) process.env.PATH = folders.toSpliced(at, 0, dirname(python)).join(':');
});

Before(async function (this: Scenario, { pickle }) {
  this.folder = fs.mkdtempSync(join(SYSTEM_TMP, 'scenario-'));
  const [sandbox, outside, skill, tmp, state] = ['app', 'outside', 'skill', 'tmp', 'state'].map((name) =>
    join(this.folder, name),
  );
  for (const folder of [outside, skill, tmp]) fs.mkdirSync(folder);
  this.names = { folder: this.folder, sandbox, outside, skill, state: join(state, 'inline-tool-executor') };
  Object.assign(process.env, { TMPDIR: tmp, XDG_STATE_HOME: state });

  // Reading every file first is worth its time only where a later step compares.
  this.isNoting = pickle.steps.some(({ text }) => /no file has changed|as it was|changes a file/.test(text));
  Object.assign(this.names, { name: basename(this.folder), project: PROJECT });
  for (const [name, value = ''] of Object.entries(process.env)) if (name.startsWith('TEST_')) this.names[name] = value;

  const obstacle = await findObstacle(pickle.tags.map(({ name }) => name));
  if (!obstacle) return undefined;
  assert.ok(!(obstacle.isMissingProgram && process.env.REQUIRE_PROGRAMS), obstacle.reason);
  this.attach(obstacle.reason);
  return 'skipped';
});

After(async function (this: Scenario) {
  try {
    await this.cleanUp();
    // A spare that was killed as it started may take a while to leave the kernel, on a busy machine.
    await waitFor(() => findProcesses(this.folder).length === 0, 15_000).catch(() => undefined);
    const processes = findProcesses(this.folder);
    for (const { pid } of processes) process.kill(pid, 'SIGKILL');
    assert.deepEqual(processes, [], 'processes were left behind');
    assert.ok(!fs.readFileSync('/proc/self/mountinfo', 'utf8').includes(this.folder), 'a mount was left behind');
    assert.deepEqual(fs.readdirSync(join(this.folder, 'tmp')), [], 'temporary files were left behind');
    const hosts = join(this.names.state, 'hosts');
    assert.deepEqual(fs.existsSync(hosts) ? fs.readdirSync(hosts) : [], [], 'stages were left behind');
  } finally {
    process.env.TMPDIR = SYSTEM_TMP;
    execFileSync('/bin/sh', ['-c', 'chmod -R u+rwX "$0"; rm -rf "$0"', this.folder], {
      env: { PATH: '/usr/bin:/bin' },
    });
  }
});
