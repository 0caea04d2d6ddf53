import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Given } from '@cucumber/cucumber';
import { appliesIf, succeeds } from '../support/requirements.js';
import type { Scenario } from '../support/world.js';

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

Given('the sandbox lies on another file system', function (this: Scenario) {
  const folder = (this.names.sandbox = fs.mkdtempSync(join(OTHER_FILE_SYSTEM, 'sandbox-')));
  this.defer(() => {
    fs.chmodSync(folder, 0o700);
    fs.rmSync(folder, { recursive: true });
  });
});

Given('the sandbox and the folder outside lie on an uncached share', function (this: Scenario) {
  const folder = fs.mkdtempSync(join(process.env.TEST_UNCACHED_SHARE!, 'scenario-'));
  Object.assign(this.names, { sandbox: join(folder, 'app'), outside: join(folder, 'outside') });
  this.defer(() => fs.rmSync(folder, { recursive: true }));
});

Given('the state folder lies on a tmpfs', function (this: Scenario) {
  const folder = fs.mkdtempSync(join(OTHER_FILE_SYSTEM, 'state-'));
  this.setVariable('XDG_STATE_HOME', folder);
  this.defer(() => fs.rmSync(folder, { recursive: true }));
});
