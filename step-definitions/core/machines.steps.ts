import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Given, When } from '@cucumber/cucumber';
import { execa } from 'execa';
import { startHost } from '../support/host-program.js';
import { appliesIf, diagnose, succeeds } from '../support/requirements.js';
import { PROJECT, type Scenario } from '../support/world.js';

const OTHER_FILE_SYSTEM = '/dev/shm';

appliesIf('@needs-second-file-system', `${OTHER_FILE_SYSTEM} is no file system of its own here`, () => {
  const device = fs.statSync(OTHER_FILE_SYSTEM, { throwIfNoEntry: false })?.dev;
  return succeeds('test', '-w', OTHER_FILE_SYSTEM) && device !== fs.statSync(tmpdir()).dev;
});
appliesIf(
  '@needs-uncached-share',
  'applies in the guest of .ci/old-kernel, which has a 9p share with cache=none',
  () => process.env.TEST_UNCACHED_SHARE,
);
appliesIf(
  '@needs-own-backend',
  "Node's loader can report a shortage as a broken sandbox-runtime package",
  async () => (await diagnose()).isolation !== 'sandbox-runtime',
);
appliesIf('@needs-user-namespaces', 'this machine has no user namespaces', () => succeeds('unshare', '-U', 'true'));

function setVariable(scenario: Scenario, name: string, value: string) {
  const before = process.env[name];
  process.env[name] = value;
  scenario.defer(() => (before === undefined ? delete process.env[name] : (process.env[name] = before)));
}

Given('Landlock is held to version {int}', function (this: Scenario, version) {
  setVariable(this, 'INLINE_TOOL_LANDLOCK_ABI', String(version));
});

When(/^a host on a machine that (.*) runs:$/, async function (this: Scenario, traits, code) {
  const within = [(await diagnose()).interpreters.python, join(PROJECT, 'step-definitions/support/machine.py'), traits];
  this.host = await startHost(this, this.expand(code), { within });
});

Given('the sandbox lies on another file system', function (this: Scenario) {
  const folder = (this.names.sandbox = fs.mkdtempSync(join(OTHER_FILE_SYSTEM, 'sandbox-')));
  this.defer(() => fs.rmSync(folder, { recursive: true }));
});

Given('the sandbox takes no new files', function (this: Scenario) {
  fs.chmodSync(this.sandboxDir, 0o555);
  this.defer(() => fs.chmodSync(this.sandboxDir, 0o755));
});

Given('the sandbox and the folder outside lie on an uncached share', function (this: Scenario) {
  const folder = fs.mkdtempSync(join(process.env.TEST_UNCACHED_SHARE!, 'scenario-'));
  Object.assign(this.names, { sandbox: join(folder, 'app'), outside: join(folder, 'outside') });
  this.defer(() => fs.rmSync(folder, { recursive: true }));
});

Given(/^a bwrap that shows the sandbox as (writable|empty)$/, async function (this: Scenario, fault) {
  const real = (await execa('sh', ['-c', 'command -v bwrap'])).stdout;
  const mount = fault === 'writable' ? ['--bind', this.sandboxDir] : ['--ro-bind', this.names.skill];
  const spell = (options: string[]) => JSON.stringify(options.join('\0'));
  const file = this.write(
    '{folder}/bin/bwrap',
    `#!${(await diagnose()).interpreters.python}
import os, sys
if "--args" in sys.argv:
    with open("/proc/self/fd/5", "r+") as file:
        options = file.read().replace(${spell(['--ro-bind', this.sandboxDir])}, ${spell(mount)})
        file.seek(0)
        file.write(options)
        file.truncate()
os.execv(${JSON.stringify(real)}, sys.argv)
`,
  );
  fs.chmodSync(file, 0o755);
  setVariable(this, 'PATH', `${dirname(file)}:${process.env.PATH}`);
  this.executorOptions.isolation = 'bubblewrap';
});
