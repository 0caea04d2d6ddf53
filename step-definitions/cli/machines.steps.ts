import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { Given, Then, When } from '@cucumber/cucumber';
import { waitFor } from '../support/processes.js';
import { needsProgram, succeeds } from '../support/requirements.js';
import { PROJECT, type Scenario } from '../support/world.js';
import { type Shell, start } from './cli.steps.js';
import { prepareShell, writeProgram } from './shell.js';

needsProgram('@needs-tmux', 'tmux', () => succeeds('tmux', '-V'));

interface Screen extends Scenario {
  screen: { text: string; title: string };
}

// Each machine is a mount namespace that shows the files by which the real one is known. A bwrap that is refused is
// played by a script, which says what the real one says there.
When(/^doctor runs on a machine (with.*)$/, async function (this: Shell, machine: string) {
  const bin = join(this.folder, 'machine-bin');
  const nothing = this.write('{folder}/nothing', '');
  fs.mkdirSync(bin);
  if (machine.includes('a refused bwrap'))
    writeProgram(join(bin, 'bwrap'), 'echo "bwrap: setting up uid map: Permission denied" >&2; exit 1');
  const mounts = ['usr', 'bin', 'lib', 'lib64', 'etc', 'opt'].flatMap((name) => [
    '--ro-bind-try',
    `/${name}`,
    `/${name}`,
  ]);
  mounts.push(
    '--dev',
    '/dev',
    '--bind',
    '/proc',
    '/proc',
    '--ro-bind',
    PROJECT,
    PROJECT,
    '--dev-bind',
    this.folder,
    this.folder,
  );
  mounts.push(
    '--ro-bind',
    fs.realpathSync(join(PROJECT, 'node_modules')),
    fs.realpathSync(join(PROJECT, 'node_modules')),
  );
  mounts.push('--ro-bind', process.execPath, process.execPath, '--tmpfs', '/proc/sys/kernel');
  if (machine.includes('AppArmor'))
    mounts.push(
      '--ro-bind',
      this.write('{folder}/one', '1\n'),
      '/proc/sys/kernel/apparmor_restrict_unprivileged_userns',
    );
  if (machine.includes('Docker')) mounts.push('--ro-bind', nothing, '/.dockerenv');
  if (machine.includes('no Python')) mounts.push('--ro-bind', nothing, fs.realpathSync('/usr/bin/python3'));
  else fs.symlinkSync('/usr/bin/python3', join(bin, 'python3'));
  const doctor = [process.execPath, join(PROJECT, 'dist/cli/main.js'), 'doctor'];
  const env = { ...prepareShell(this), PATH: process.env.PATH };
  this.shell = await start(this, ['bwrap', ...mounts, '--setenv', 'PATH', bin, ...doctor], { env });
  if (machine.includes('a refused bwrap')) assert.match(this.shell.stdout, /uid map: Permission denied/);
});

Given('a loopback listener for the command at the port "\\{port}"', async function (this: Scenario) {
  const server = createServer((socket) => socket.on('error', () => undefined).end('hello'));
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  this.names.port = String((server.address() as any).port);
  this.defer(() => new Promise((resolve) => server.close(resolve)));
});

When(/^a tmux window runs `(.*)`$/, async function (this: Screen, line) {
  const socket = join(fs.mkdtempSync(join(this.folder, 'tmux-')), 's');
  const env = prepareShell(this);
  const tmux = (...args: string[]) =>
    execFileSync('tmux', ['-S', socket, '-f', '/dev/null', ...args], { env, encoding: 'utf8' });
  const script = `PATH="$1"; ${this.expand(line)}; echo FINISHED; sleep 60`;
  tmux('new-session', '-d', '-x', '160', '-y', '50', '-c', this.sandboxDir, '/bin/sh', '-c', script, 'sh', env.PATH);
  try {
    await waitFor(() => tmux('capture-pane', '-p').includes('FINISHED'));
    this.screen = { text: tmux('capture-pane', '-p'), title: tmux('display-message', '-p', '#{pane_title}').trim() };
  } finally {
    tmux('kill-server');
  }
});

Then(/^the window's title is (not )?"(.*)"$/, function (this: Screen, not, title) {
  assert.equal(this.screen.title === title, !not, this.screen.title);
});

Then(/^the window shows `(.*)`$/, function (this: Screen, text) {
  assert.ok(this.screen.text.includes(text), this.screen.text);
});
