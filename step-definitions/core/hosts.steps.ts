import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { Given, Then, When } from '@cucumber/cucumber';
import { execa } from 'execa';
import { createHostFolder, startHost, withTmpfs } from '../support/host-program.js';
import { findProcesses, waitFor } from '../support/processes.js';
import { diagnose } from '../support/requirements.js';
import { BACKEND, PROJECT, type Scenario } from '../support/world.js';

/** A PATH with nothing on it but these. */
async function linkPrograms(scenario: Scenario, names: string[]) {
  const folder = join(scenario.folder, 'bin');
  fs.mkdirSync(folder);
  const places = {
    python3: (await diagnose()).interpreters.python,
    bwrap: (await execa('sh', ['-c', 'command -v bwrap'], { reject: false })).stdout,
  };
  for (const [name, path] of Object.entries(places))
    if (path && names.includes(name)) fs.symlinkSync(path, join(folder, name));
  return folder;
}

When('a host runs:', async function (this: Scenario, code) {
  this.host = await startHost(this, code);
});

When('a host with a bare PATH and LANG=C runs:', async function (this: Scenario, code) {
  this.host = await startHost(this, code, {
    env: { PATH: await linkPrograms(this, ['python3', 'bwrap']), LANG: 'C', LC_ALL: 'C' },
  });
});

When('a host that inherited {string} as descriptor {int} runs:', async function (this: Scenario, path, fd, code) {
  this.host = await startHost(this, code, { within: ['bash', '-c', `exec "$@" ${fd}<"$0"`, this.locate(path)] });
});

When('a host that may hold {int} descriptors runs:', async function (this: Scenario, most, code) {
  this.host = await startHost(this, code, { within: ['sh', '-c', `ulimit -n ${most}; exec "$@"`, 'sh'] });
});

When('a host with a tmpfs of {int} bytes at {string} runs:', async function (this: Scenario, bytes, path, code) {
  this.host = await startHost(this, code, { within: withTmpfs(this.locate(path), bytes) });
});

When(/^a host on a machine without (.*) runs:$/, async function (this: Scenario, lack, code) {
  const bwrap = ['bwrap', '--dev-bind', '/', '/'];
  const PATH = await linkPrograms(this, lack === 'bwrap' ? ['python3'] : []);
  const ways: any = {
    bwrap: { env: { PATH } },
    'user namespaces': { within: [...bwrap, '--unshare-user', '--disable-userns'] },
    'bwrap or python3': {
      within: [...bwrap, '--ro-bind', '/dev/null', fs.realpathSync('/usr/bin/python3'), '--setenv', 'PATH', PATH],
    },
  };
  this.host = await startHost(this, code, ways[lack]);
});

When('a host is killed as soon as it prints:', async function (this: Scenario, code) {
  const host = startHost(this, code);
  await once(host.stdout, 'data');
  assert.ok(findProcesses(this.folder).some(({ command }) => command.includes('main.cjs')));
  host.kill('SIGKILL');
  await host;
});

Given('the sandbox holds modules and programs named like those that start a cell', function (this: Scenario) {
  const escaped = join(this.names.outside, 'escaped');
  for (const name of ['ctypes', 'struct', 'kernel', 'sitecustomize'])
    this.write(`${name}.py`, `open("${escaped}", "w")`);
  for (const name of ['bwrap', 'mkfifo', 'mknod', 'sh', 'rg'])
    fs.chmodSync(this.write(name, `#!/bin/sh\n: > ${escaped}\n`), 0o755);
});

When(
  'a host in the sandbox, with the sandbox first on its PATH and PYTHONPATH, runs a tool',
  async function (this: Scenario) {
    const code = `
    const context = await SkillContext.open({ sandboxDir, writable: true, env: { PYTHONPATH: sandboxDir } });
    const { value, error } = await new InlineToolExecutor({ isolation }).execute({ code: 'return 1' }, context);
    console.log(value ?? error);`;
    const env = { PATH: `.:${this.sandboxDir}:${process.env.PATH}`, PYTHONPATH: this.sandboxDir };
    this.host = await startHost(this, code, { cwd: this.sandboxDir, env });
  },
);

Then('a bare Python that is started in the same way writes {string}', async function (this: Scenario, path) {
  await execa((await diagnose()).interpreters.python, ['-B', '-c', ''], { env: { PYTHONPATH: this.sandboxDir } });
  assert.ok(fs.existsSync(this.locate(path)));
});

When('someone removes the state folder', async function (this: Scenario) {
  await this.executor.warm(this.context);
  // Twice, as the last call's stage may be going at the same moment.
  await execa('sh', ['-c', 'chmod -R u+rwX "$0"; rm -rf "$0" || rm -rf "$0"', this.names.state]);
});

Then('the host prints {string}', function (this: Scenario, text) {
  assert.deepEqual([this.host.stdout, this.host.stderr, this.host.exitCode], [text, '', 0]);
});

Then("the host's output has {string} and {string}", function (this: Scenario, first, second) {
  assert.ok(this.host.stdout.includes(first) && this.host.stdout.includes(second), this.host.stdout + this.host.stderr);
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
  /^a host bundled as (esm|cjs) runs Python and TypeScript tools with a JSON Schema$/,
  async function (this: Scenario, format) {
    const source = this.write(
      join(createHostFolder(this), 'source.js'),
      `import { InlineToolExecutor, SkillContext } from 'inline-tool-executor';
    SkillContext.open({ writable: true }).then(async (context) => {
      const executor = new InlineToolExecutor({ isolation: '${BACKEND}' });
      const python = await executor.execute({ code: 'open("a", "w").write("x")\\nreturn 1', outputSchema: { type: 'number' } }, context);
      const typescript = await executor.execute({ language: 'typescript', code: 'return 2 as number' }, context);
      console.log(python.value ?? python, typescript.value ?? typescript, (await context.tracker.diff(python.id)).includes('+x'));
      await Promise.all([context.close(), executor.close()]);
    });`,
    );
    const bundle = join(this.names.outside, format === 'esm' ? 'host.mjs' : 'host.cjs');
    // Any ESM bundle with a CommonJS dependency needs this line.
    const banner =
      format === 'esm'
        ? [
            "--banner:js=import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url);",
          ]
        : [];
    await execa(join(PROJECT, 'node_modules/.bin/esbuild'), [
      source,
      '--bundle',
      '--platform=node',
      `--format=${format}`,
      `--outfile=${bundle}`,
      ...banner,
    ]);
    // sandbox-runtime is never bundled, and is looked for from the working directory.
    assert.equal((await execa(process.execPath, [bundle], { cwd: createHostFolder(this) })).stdout, '1 2 true');
  },
);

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
