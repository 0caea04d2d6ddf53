// Stand-ins for bwrap that change its options, and then run the real one.
import fs from 'node:fs';
import { dirname } from 'node:path';
import { Given } from '@cucumber/cucumber';
import { defineChoice } from '../support/parameters.js';
import { diagnose, findProgram } from '../support/requirements.js';
import type { Scenario } from '../support/world.js';
import { HostSetup } from './host-setup.js';

// Each is a line of Bash that changes bwrap's options. A trial's last arguments are its targets.
defineChoice('bwrapFlaw', {
  'has no flaw': ':',
  'shows a hidden folder': 'options+=(--ro-bind "${hidden%/*}" "${hidden%/*}")',
  'leaves a folder writable': 'options+=(--bind "${shown%/*}" "${shown%/*}" --ro-bind "$shown" "$shown")',
  'leaves a file writable': 'options+=(--bind "$shown" "$shown")',
  "shares the host's network": 'options+=(--share-net)',
  "shares the host's processes":
    'options=("${options[@]/#--unshare-all/--unshare-net}"); options=("${options[@]/#--as-pid-1/--unshare-ipc}")',
  'confines nothing': 'exec "$@"',
});

Given("the host's bwrap {bwrapFlaw}", function (this: Scenario, flaw) {
  const [bwrap, bash] = ['bwrap', 'bash'].map(findProgram);
  const script = `#!${bash}
    [ "$1" = --args ] || exec ${bwrap} "$@"
    options=()
    while [ "$1" = --args ]; do mapfile -d '' -O \${#options[@]} -u "$2" options; shift 2; done
    shown=\${*: -4:1} hidden=\${*: -3:1}
    if [ -f "$hidden" ]; then ${flaw}; fi
    exec ${bwrap} "\${options[@]}" "$@"`;
  const standIn = this.write('{folder}/bin/bwrap', script);
  fs.chmodSync(standIn, 0o755);
  this.of(HostSetup).traits.push({ env: { PATH: `${dirname(standIn)}:${process.env.PATH}` } });
});

// A mount that bwrap has found in place is no longer optional to it, so the stand-in makes it a plain one.
Given(
  /^at each start the next of ([a-z ]+) vanishes (before|after) bwrap has checked for it$/,
  function (this: Scenario, names, moment) {
    const [bwrap, bash] = ['bwrap', 'bash'].map(findProgram);
    const script = `#!${bash}
      [ "$1" = --args ] || exec ${bwrap} "$@"
      options=()
      while [ "$1" = --args ]; do mapfile -d '' -O \${#options[@]} -u "$2" options; shift 2; done
      for name in ${names}; do
        [[ " \${options[*]} " = *" ${this.folder}/$name "* ]] && rmdir "${this.folder}/$name" && break
      done
      ${moment === 'after' ? 'options=("${options[@]/#--ro-bind-try/--ro-bind}")' : ''}
      exec ${bwrap} "\${options[@]}" "$@"`;
    const standIn = this.write('{folder}/bin/bwrap', script);
    fs.chmodSync(standIn, 0o755);
    this.setVariable('PATH', `${dirname(standIn)}:${process.env.PATH}`);
  },
);

Given(/^a bwrap that shows the sandbox as (writable|empty)$/, async function (this: Scenario, fault) {
  const real = findProgram('bwrap');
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
  this.setVariable('PATH', `${dirname(file)}:${process.env.PATH}`);
  this.executorOptions.isolation = 'bubblewrap';
});
