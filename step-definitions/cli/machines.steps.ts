import { once } from 'node:events';
import fs from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { Given, When } from '@cucumber/cucumber';
import { createHostFolder } from '../support/host-program.js';
import { PROJECT, type Scenario } from '../support/world.js';
import { Shell, start, writeProgram } from './shell.js';

// A program in "{installation}" finds the package by name.
Given(/^the package is installed (with|without) its optional peers$/, function (this: Scenario, peers) {
  this.names.installation = peers === 'with' ? createHostFolder(this) : installAlone(this);
});

When('that installation runs toAiTools', async function (this: Scenario) {
  const program = `
    import { InlineToolExecutor, SkillContext } from 'inline-tool-executor';
    import { toAiTools } from 'inline-tool-executor/ai';
    const context = await SkillContext.open();
    try { toAiTools({ executor: new InlineToolExecutor(), context, tools: [] }); }
    catch (error) { console.log(error.message); }
    await context.close();`;
  this.of(Shell).last = await start(this, [process.execPath, this.write('{installation}/host.mjs', program)]);
});

// Each machine is a mount namespace that shows the files by which the real one is known. A bwrap that is refused is
// played by a script, which says what the real one says there.
When(/^doctor runs on a machine (with.*)$/, async function (this: Scenario, machine: string) {
  const bin = join(this.folder, 'machine-bin');
  const nothing = this.write('{folder}/nothing', '');
  const shown = ['/usr', '/bin', '/lib', '/lib64', '/etc', '/opt', PROJECT, process.execPath];
  const mounts = [
    ...['--dev', '/dev', '--bind', '/proc', '/proc', '--tmpfs', '/proc/sys/kernel'],
    ...[...shown, fs.realpathSync(join(PROJECT, 'node_modules'))].flatMap((path) => ['--ro-bind-try', path, path]),
    ...['--dev-bind', this.folder, this.folder],
  ];
  const put = (file: string, path: string) => mounts.push('--ro-bind', file, path);
  fs.mkdirSync(bin);
  if (machine.includes('a refused bwrap')) {
    writeProgram(join(bin, 'bwrap'), 'echo "bwrap: setting up uid map: Permission denied" >&2; exit 1');
  }
  if (machine.includes('AppArmor')) {
    put(this.write('{folder}/one', '1\n'), '/proc/sys/kernel/apparmor_restrict_unprivileged_userns');
  }
  if (machine.includes('Docker')) put(nothing, '/.dockerenv');
  if (machine.includes('no Python')) put(nothing, fs.realpathSync('/usr/bin/python3'));
  else fs.symlinkSync('/usr/bin/python3', join(bin, 'python3'));
  const refusingNamespaces = ['/usr/bin/python3', join(PROJECT, 'step-definitions/support/machine.py'), 'is Docker'];
  const doctor = [
    ...(machine.includes('no Python') ? [] : refusingNamespaces),
    process.execPath,
    join(PROJECT, 'dist/cli/main.js'),
    'doctor',
  ];
  // The shell's own PATH may hide the real bwrap.
  const bwrap = ['env', `PATH=${process.env.PATH}`, 'bwrap', ...mounts, '--setenv', 'PATH', bin];
  this.of(Shell).last = await start(this, [...bwrap, ...doctor]);
});

Given('a loopback listener for the command at the port "\\{port}"', async function (this: Scenario) {
  const server = createServer((socket) => socket.on('error', () => undefined).end('hello'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  this.names.port = String((server.address() as AddressInfo).port);
  this.defer(() => new Promise((resolve) => server.close(resolve)));
});

/** A copy, since through a link the package would find the checkout's own modules. */
function installAlone(scenario: Scenario) {
  const folder = join(scenario.folder, 'bare');
  const modules = join(folder, 'node_modules');
  const home = (scenario.names.package = join(modules, 'inline-tool-executor'));
  const { dependencies } = JSON.parse(fs.readFileSync(join(PROJECT, 'package.json'), 'utf8'));
  for (const name of ['dist', 'package.json']) fs.cpSync(join(PROJECT, name), join(home, name), { recursive: true });
  for (const name of Object.keys(dependencies)) {
    fs.mkdirSync(join(modules, name, '..'), { recursive: true });
    fs.symlinkSync(join(PROJECT, 'node_modules', name), join(modules, name));
  }
  return folder;
}
