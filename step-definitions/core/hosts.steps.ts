// A host is a Node program of its own that uses the library.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { Given, Then, When } from '@cucumber/cucumber';
import { execa } from 'execa';
import { createHostFolder, startHost } from '../support/host-program.js';
import { findProcesses, waitFor } from '../support/processes.js';
import { Subjects } from '../support/subjects.js';
import { BACKEND, PROJECT, type Scenario } from '../support/world.js';
import { HostSetup } from './host-setup.js';

/** Any ESM bundle with a CommonJS dependency needs this line. */
const BANNER =
  "import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url);";

interface Ending {
  stdout: string;
  stderr: string;
  exitCode?: number;
}

Given('the host is started after {code}', function (this: Scenario, command) {
  this.of(HostSetup).traits.push({ within: ['bash', '-ec', `${command}; exec "$@"`, 'bash'] });
});

When('a host runs:', async function (this: Scenario, code) {
  noteEnding(this, await this.of(HostSetup).start(this.expand(code)));
});

When('a host executes the inline tool', async function (this: Scenario) {
  const { stdout, stderr } = await this.of(HostSetup).start(`
    const executor = new InlineToolExecutor({ isolation: '${this.executorOptions.isolation ?? BACKEND}' });
    const context = await SkillContext.open({ sandboxDir });
    console.log(JSON.stringify(await executor.execute(${JSON.stringify(this.tool)}, context)));`);
  assert.ok(stdout, stderr);
  this.results.push(JSON.parse(stdout));
});

When(/^a host that esbuild bundled as (esm|cjs) runs:$/, async function (this: Scenario, format, code) {
  const cwd = createHostFolder(this);
  const source = this.write(join(cwd, 'source.js'), `const isolation = '${BACKEND}';\n${code}`);
  const bundle = join(this.names.outside, format === 'esm' ? 'host.mjs' : 'host.cjs');
  const options = ['--bundle', '--platform=node', `--format=${format}`, `--outfile=${bundle}`];
  if (format === 'esm') options.push(`--banner:js=${BANNER}`);
  await execa(join(PROJECT, 'node_modules/.bin/esbuild'), [source, ...options]);
  // sandbox-runtime is never bundled, and is looked for from the working directory.
  noteEnding(this, await execa(process.execPath, [bundle], { cwd, reject: false }));
});

When('a host is killed as soon as it prints:', async function (this: Scenario, code) {
  const host = startHost(this, code);
  await once(host.stdout, 'data');
  assert.ok(findProcesses(this.folder).some(({ command }) => /(main|session)\.cjs/.test(command)));
  host.kill('SIGKILL');
  await host;
});

Then('the host prints {text}', function (this: Scenario, stdout) {
  assert.deepEqual(this.of(Subjects).get('host'), { stdout, stderr: '', exitCode: 0 });
});

Then("no process of the host's is left", async function (this: Scenario) {
  await waitFor(() => findProcesses(this.folder).length === 0, 10_000);
});

Then('its stages and its temporary sandbox stay until the next open', async function (this: Scenario) {
  const isLeft = () =>
    [join(this.names.state, 'hosts'), join(this.folder, 'tmp')].map((folder) => fs.readdirSync(folder).length > 0);
  assert.deepEqual(isLeft(), [true, true]);
  await this.open();
  assert.deepEqual(isLeft(), [false, false]);
});

Then(
  'after two hosts each add 1 to a counter ten times at once, it equals the number that succeeded',
  async function (this: Scenario) {
    this.write('counter', '0');
    const code = `
    const [context, executor] = [await SkillContext.open({ sandboxDir, writable: true }), new InlineToolExecutor({ isolation })];
    const tool = { code: 'n = int(open("counter").read())\\nopen("counter", "w").write(str(n + 1))' };
    const results = await Promise.all(Array.from({ length: 10 }, () => executor.execute(tool, context)));
    console.log(JSON.stringify(results.map(({ error }) => error?.code ?? 'added')));`;
    const outcomes = (await Promise.all([startHost(this, code), startHost(this, code)])).flatMap(({ stdout }) =>
      JSON.parse(stdout),
    );
    const added = outcomes.filter((outcome) => outcome !== 'conflict');
    assert.deepEqual(new Set(added), new Set(['added']));
    assert.equal(fs.readFileSync(this.locate('counter'), 'utf8'), String(added.length));
  },
);

function noteEnding(scenario: Scenario, { stdout, stderr, exitCode }: Ending) {
  scenario.of(Subjects).set('host', { stdout, stderr, exitCode });
}
