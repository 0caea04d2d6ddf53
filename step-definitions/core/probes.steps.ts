import assert from 'node:assert/strict';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { Given, Then, When } from '@cucumber/cucumber';
import { execa } from 'execa';
import { startHost } from '../support/host-program.js';
import { diagnose } from '../support/requirements.js';
import type { Scenario } from '../support/world.js';

// Each is a line of Bash that changes bwrap's options. A trial's last arguments are its targets.
const FLAWS: Record<string, string> = {
  'has no flaw': ':',
  'shows a hidden folder': 'options+=(--ro-bind "${hidden%/*}" "${hidden%/*}")',
  'leaves a folder writable': 'options+=(--bind "${shown%/*}" "${shown%/*}" --ro-bind "$shown" "$shown")',
  'leaves a file writable': 'options+=(--bind "$shown" "$shown")',
  "shares the host's network": 'options+=(--share-net)',
  "shares the host's processes":
    'options=("${options[@]/#--unshare-all/--unshare-net}"); options=("${options[@]/#--as-pid-1/--unshare-ipc}")',
  'confines nothing': 'exec "$@"',
};

When(/^a host whose bwrap (.*) runs(, with no python3)?:$/, async function (this: Scenario, flaw, noPython, code) {
  const [bwrap, bash] = (await execa('sh', ['-c', 'command -v bwrap; command -v bash'])).stdout.split('\n');
  const script = `#!${bash}
    [ "$1" = --args ] || exec ${bwrap} "$@"
    options=()
    while [ "$1" = --args ]; do mapfile -d '' -O \${#options[@]} -u "$2" options; shift 2; done
    shown=\${*: -4:1} hidden=\${*: -3:1}
    if [ -f "$hidden" ]; then ${FLAWS[flaw]}; fi
    exec ${bwrap} "\${options[@]}" "$@"`;
  const standIn = this.write('{folder}/bin/bwrap', script);
  fs.chmodSync(standIn, 0o755);
  const hide = ['--ro-bind', '/dev/null', fs.realpathSync('/usr/bin/python3')];
  this.host = await startHost(this, code, {
    env: { PATH: `${dirname(standIn)}:${process.env.PATH}` },
    within: noPython ? [bwrap, '--dev-bind', '/', '/', ...hide] : [],
  });
});

Given(
  'a virtualenv {string} whose Python reads {string} as it starts',
  async function (this: Scenario, place, settings) {
    const [folder, file] = [this.locate(place), this.write(settings, '')];
    await execa((await diagnose()).interpreters.python, ['-m', 'venv', '--without-pip', folder]);
    const [version] = fs.readdirSync(join(folder, 'lib'));
    const line = `import os; exec("try: open('${file}')\\nexcept OSError as error: print(error, flush=True); os._exit(1)")`;
    this.write(join(folder, 'lib', version, 'site-packages/settings.pth'), line);
  },
);

Then('diagnose\\() has proved {string}', async function (this: Scenario, names) {
  this.diagnosis = await this.executor.diagnose();
  assert.equal(this.diagnosis.proved.join(', '), names, this.diagnosis.advice.join(' '));
});

Then('its advice has {string} and {string}', function (this: Scenario, first, second) {
  const advice = this.diagnosis.advice.join(' ');
  assert.ok(advice.includes(this.expand(first)) && advice.includes(second), advice);
});
