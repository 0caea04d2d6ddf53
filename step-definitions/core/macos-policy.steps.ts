import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { Given, Then } from '@cucumber/cucumber';
import { execa } from 'execa';
import { startHost } from '../support/host-program.js';
import { diagnose, needsProgram } from '../support/requirements.js';
import { PROJECT, type Scenario } from '../support/world.js';
import { allows } from './seatbelt-profile.js';

needsProgram('@needs-sandbox-runtime', 'sandbox-runtime', async () => (await diagnose('sandbox-runtime')).isolation);

class Seatbelt {
  profile = '';
  /** What starts the cell, less sandbox-exec and its profile. */
  command: string[] = [];
}

const TOOLS = '/Library/Developer/CommandLineTools';
const FOLDERS = [
  ...['/private/tmp', '/private/var/folders', '/private/var/select', '/private/var/db', '/private/etc'],
  ...[TOOLS, '/opt/homebrew/etc/openssl@3', '/Users/ada/src/skills', '/Users/ada/.npm', '/Users/ada/.claude'],
];
const LINKS = {
  '/tmp': 'private/tmp',
  '/var': 'private/var',
  '/etc': 'private/etc',
  '/private/var/select/developer_dir': TOOLS,
  '/private/var/db/xcode_select_link': TOOLS,
  '/Users/ada/skills': 'src/skills',
};

// No call gets this far without Seatbelt, so the host asks the backend's own modules. Only the thread that runs
// sandbox-runtime is told that it is on a Mac. The state folder lies in the home folder, where the host works.
const generate = (call: object) => `
  import threads from 'node:worker_threads';
  import { syncBuiltinESMExports } from 'node:module';
  threads.Worker = class extends threads.Worker {
    constructor(code, options) {
      super('Object.defineProperty(process, "platform", { value: "darwin" });' + code, options);
    }
  };
  syncBuiltinESMExports();
  const { CellFactory } = await import('${PROJECT}/dist/cell/cell-factory.js');
  const { openStateFolder } = await import('${PROJECT}/dist/state/state-folder.js');
  const { requestSeatbelt } = await import('${PROJECT}/dist/sandbox/sandbox-runtime/request.js');
  const { findPackage, translate } = await import('${PROJECT}/dist/sandbox/sandbox-runtime/translator.js');
  process.chdir('/Users/ada');
  const { writable, network, readPaths } = ${JSON.stringify(call)};
  const { runtime, hiddenPaths, lifetime } = await CellFactory.open(openStateFolder('/Users/ada/state'));
  const [folder, work] = [runtime.createCellFolder(), '/Users/ada/project'];
  const view = { kind: 'bind', source: work, writable };
  const policy = { sandboxDir: work, view, readPaths, hiddenPaths, network, folder, runtime };
  const request = requestSeatbelt(policy, ['/usr/bin/printenv', 'TMPDIR'], { TMPDIR: folder + '/scratch/tmp' });
  const text = await translate(runtime, findPackage(), request);
  console.log(JSON.stringify({ text, work, job: folder + '/job', scratch: folder + '/scratch', runtime: runtime.folder }));
  await lifetime.end();`;

Given(
  /^the macOS profile of a (writable|read-only) call( with the network)?(?: that may read "(.*)")?$/,
  async function (this: Scenario, mode, network, path) {
    const shown = [PROJECT, fs.realpathSync(join(PROJECT, 'node_modules')), process.execPath, this.folder];
    const within = [
      ...['bwrap', '--die-with-parent', '--dev', '/dev', '--bind', '/proc', '/proc', '--setenv', 'HOME', '/Users/ada'],
      ...['/usr', '/bin', '/lib', '/lib64'].flatMap((each) => ['--ro-bind-try', each, each]),
      ...FOLDERS.flatMap((each) => ['--dir', each]),
      ...Object.entries(LINKS).flatMap(([link, target]) => ['--symlink', target, link]),
      // Debian reaches `which`, which sandbox-runtime runs, through its alternatives.
      ...['/etc/hosts', '/etc/alternatives'].flatMap((each) => ['--ro-bind-try', each, `/private${each}`]),
      ...shown.flatMap((each) => ['--ro-bind', each, each.replace(/^(?=\/(tmp|var)\/)/, '/private')]),
    ];
    const call = { writable: mode === 'writable', network: Boolean(network), readPaths: path ? [path] : [] };
    const { stdout, stderr, exitCode } = await startHost(this, generate(call), { within });
    assert.equal(exitCode, 0, stderr);
    const { text, ...places } = JSON.parse(stdout);
    Object.assign(this.names, places);
    const words = (await execa('/bin/sh', ['-c', `printf '%s\\000' ${text}`])).stdout.split('\0').slice(0, -1);
    const at = words.indexOf('/usr/bin/sandbox-exec');
    assert.equal(words[at + 1], '-p');
    Object.assign(this.of(Seatbelt), { profile: words[at + 2], command: words.toSpliced(at, 3) });
  },
);

Then('the profile gives:', function (this: Scenario, table) {
  const judge = (operation: string, path: string) =>
    allows(this.of(Seatbelt).profile, operation, this.expand(path)) ? 'yes' : 'no';
  const given = table
    .rows()
    .map(([path]: string[]) => [path, judge('file-read-data', path), judge('file-write-data', path)]);
  assert.deepEqual(given, table.rows());
});

Then(/^the profile allows (no|the) network$/, function (this: Scenario, which) {
  for (const operation of ['network-outbound', 'network-inbound', 'network-bind'])
    assert.equal(allows(this.of(Seatbelt).profile, operation), which === 'the');
});

Then(
  'its command starts with TMPDIR at {string}, though sandbox-runtime sets {string}',
  async function (this: Scenario, ours, theirs) {
    const [file, ...args] = this.of(Seatbelt).command;
    assert.ok(args.includes(`TMPDIR=${theirs}`));
    assert.equal((await execa(file, args)).stdout, this.expand(ours));
  },
);
