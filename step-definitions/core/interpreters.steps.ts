import fs from 'node:fs';
import { join } from 'node:path';
import { Given } from '@cucumber/cucumber';
import { execa } from 'execa';
import { diagnose } from '../support/requirements.js';
import type { Scenario } from '../support/world.js';

/** Later steps can name its folder of {packages}. */
Given('a virtualenv at {path} with the package {path}', async function (this: Scenario, folder, name) {
  await execa((await diagnose()).interpreters.python!, ['-m', 'venv', '--without-pip', folder]);
  const [version] = fs.readdirSync(join(folder, 'lib'));
  this.names.packages = join(folder, 'lib', version, 'site-packages');
  this.write(`{packages}/${name}.py`, '');
});
