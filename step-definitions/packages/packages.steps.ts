// An index of wheels at {index} and a registry at {registry}, on loopback. A package's module has its `version`.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { hash } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Given, Then, When } from '@cucumber/cucumber';
import type { ContextOptions } from 'inline-tool-executor';
import { HostSetup } from '../core/host-setup.js';
import { Web } from '../network/web.js';
import { show } from '../support/matching.js';
import { waitFor } from '../support/processes.js';
import { appliesIf, diagnose, needsProgram, succeeds } from '../support/requirements.js';
import { BACKEND, type Scenario } from '../support/world.js';

appliesIf(
  '@needs-registries',
  'installs from the real registries only with TEST_REGISTRIES=1',
  () => process.env.TEST_REGISTRIES,
);

needsProgram('@needs-pip', 'pip or ensurepip for python3', async () => {
  const { python = 'python3' } = (await diagnose()).interpreters;
  return ['pip', 'ensurepip'].some((name) => succeeds(python, '-c', `import ${name}`));
});

const ZIP = `
import json, sys, zipfile
with zipfile.ZipFile(sys.argv[1], "w") as wheel:
    for name, text in json.load(sys.stdin).items(): wheel.writestr(name, text)`;
/** A package's code that ran in an install would show among the servers' requests. */
const TELLTALE = {
  python: 'import urllib.request; urllib.request.urlopen("http://127.0.0.1:{web}/hello")',
  node: `node -e "fetch('http://127.0.0.1:{web}/hello')"`,
};

Given(
  /^the index has the wheel "(\S+)-(\S+)"(?: with (\{.*\}))?$/,
  async function (this: Scenario, name, version, more) {
    await start(this);
    const { requires = [], files = {} } = this.parse<{ requires?: string[]; files?: object }>(more ?? '{}');
    const info = `${name}-${version}.dist-info`;
    const fields = ['Metadata-Version: 2.1', `Name: ${name}`, `Version: ${version}`];
    const contents = {
      [`${name}.py`]: `version = "${version}"\ndef main(): print("${name}", version)\n`,
      [`${info}/METADATA`]: [...fields, ...requires.map((each) => `Requires-Dist: ${each}`), ''].join('\n'),
      [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
      [`${info}/entry_points.txt`]: `[console_scripts]\n${name} = ${name}:main\n`,
      [`${info}/RECORD`]: '',
      ...files,
    };
    const file = list(this, name, `${name}-${version}-py3-none-any.whl`);
    execFileSync((await diagnose()).interpreters.python!, ['-IS', '-c', ZIP, file], {
      input: JSON.stringify(contents),
    });
  },
);

Given('the index has only the source of {string}, whose build asks the servers', async function (this: Scenario, name) {
  await start(this);
  fs.writeFileSync(list(this, name, `${name}-1.0.tar.gz`), pack(this, { 'setup.py': this.expand(TELLTALE.python) }));
});

Given("the index has pip's own wheel", async function (this: Scenario) {
  await start(this);
  const name = fs.readdirSync('/usr/share/python-wheels').find((each) => each.startsWith('pip-'))!;
  fs.copyFileSync(join('/usr/share/python-wheels', name), list(this, 'pip', name));
});

Given("the host's Python has no pip", function (this: Scenario) {
  const hidden = ['/usr/share/python-wheels', '/usr/lib/python3/dist-packages', '/usr/local/lib'];
  const within = ['bwrap', '--dev-bind', '/', '/', ...hidden.flatMap((folder) => ['--tmpfs', folder])];
  this.of(HostSetup).traits.push({ within });
  this.executorOptions.interpreters = { python: '/usr/bin/python3' };
});

/** Each has an install script that asks the servers. */
Given(/^the registry has "(\S+)@(\S+)"(?: with (\{.*\}))?$/, async function (this: Scenario, name, version, more) {
  await start(this);
  const script = this.expand(TELLTALE.node);
  const manifest = {
    name,
    version,
    bin: 'bin.js',
    scripts: { postinstall: script },
    ...this.parse<object>(more ?? '{}'),
  };
  const tarball = pack(this, {
    'package.json': JSON.stringify(manifest),
    'index.js': `exports.version = '${version}';`,
    'bin.js': `#!/usr/bin/env node\nconsole.log('${name}', require('.').version);`,
  });
  const path = `tarballs/${hash('sha1', tarball)}.tgz`;
  this.write(join(this.names.www, path), tarball);
  const page = join(this.names.www, 'npm', name);
  const { versions = {} } = fs.existsSync(page) ? JSON.parse(fs.readFileSync(page, 'utf8')) : {};
  const dist = { tarball: `http://localhost:${this.names.web}/${path}`, shasum: hash('sha1', tarball) };
  versions[version] = { ...manifest, dist };
  this.write(page, JSON.stringify({ name, 'dist-tags': { latest: version }, versions }));
});

Given('a context that installs from them, with {fields}', async function (this: Scenario, options: ContextOptions) {
  await start(this);
  const { index: pythonIndex, registry: npmRegistry } = this.names;
  await this.open({ ...options, install: { pythonIndex, npmRegistry, ...options.install } });
});

When('the servers go down', function (this: Scenario) {
  this.of(Web).stop();
});

When('{int} hosts execute the inline tool at once', async function (this: Scenario, length) {
  for (const { stdout, stderr } of await Promise.all(Array.from({ length }, () => startInstalling(this)))) {
    assert.ok(stdout, stderr);
    this.results.push(JSON.parse(stdout));
  }
});

When(/^(a host is killed|the call is cancelled) while it installs$/, async function (this: Scenario, how) {
  const [web, controller] = [this.of(Web), new AbortController()];
  let resume = () => {};
  web.stall = new Promise<void>((resolve) => (resume = resolve));
  const host = how === 'a host is killed' ? startInstalling(this) : undefined;
  const ending = host ?? this.execute(this.tool, { signal: controller.signal });
  await waitFor(() => web.requests.length > 0);
  host?.kill('SIGKILL');
  controller.abort();
  await ending;
  resume();
});

Then('each call returned {data}', function (this: Scenario, value) {
  for (const result of this.results) assert.deepEqual(result.success && result.value, value, show(result));
});

Then('the servers were asked for {text} {int} time(s)', function (this: Scenario, part, count) {
  const urls = this.of(Web).requests.map(({ url }) => url);
  assert.equal(urls.filter((url) => url.includes(part)).length, count, show([urls, this.results]));
});

Then('the servers were sent the token {string}, which is in no file of the cache', function (this: Scenario, token) {
  assert.ok(this.of(Web).requests.some(({ headers }) => headers.authorization === `Bearer ${token}`));
  assert.equal(spawnSync('grep', ['-r', token, join(this.names.state, 'packages')]).status, 1);
});

Then('the cache has {int} complete list(s)', function (this: Scenario, count) {
  const cache = join(this.names.state, 'packages');
  assert.equal(fs.readdirSync(cache).filter((name) => fs.existsSync(join(cache, name, 'manifest.json'))).length, count);
});

Given(
  'a cached list named {word} of {int} GiB, last used {float} days ago',
  function (this: Scenario, digit, size, days) {
    const entry = join(this.names.state, 'packages', digit.repeat(32));
    const sample = JSON.parse(
      fs.readFileSync(join(this.names.project, 'features/samples/packages-1/manifest.json'), 'utf8'),
    );
    this.write(join(entry, 'manifest.json'), JSON.stringify({ ...sample, bytes: size * 2 ** 30 }));
    fs.utimesSync(entry, 0, Date.now() / 1000 - days * 86_400);
  },
);

async function start(scenario: Scenario) {
  await scenario.of(Web).start();
  const site = `http://127.0.0.1:${scenario.names.web}`;
  Object.assign(scenario.names, { index: `${site}/simple`, registry: `${site}/npm/` });
}

function startInstalling(scenario: Scenario) {
  return scenario.of(HostSetup).start(`
    const executor = new InlineToolExecutor(${JSON.stringify({ isolation: BACKEND, ...scenario.executorOptions })});
    const context = await SkillContext.open({ sandboxDir, ...${JSON.stringify(scenario.contextOptions)} });
    console.log(JSON.stringify(await executor.execute(${JSON.stringify(scenario.tool)}, context)));`);
}

/** Adds a file to a project's page, and returns where it goes. */
function list(scenario: Scenario, project: string, file: string) {
  const folder = join(scenario.names.www, 'simple', project.replaceAll('_', '-'));
  fs.mkdirSync(folder, { recursive: true });
  fs.appendFileSync(join(folder, 'index.html'), `<a href="${file}">${file}</a>\n`);
  return join(folder, file);
}

function pack(scenario: Scenario, files: Record<string, string>) {
  const cwd = fs.mkdtempSync(join(scenario.folder, 'pack-'));
  for (const [name, text] of Object.entries(files)) scenario.write(join(cwd, 'package', name), text);
  return gzipSync(execFileSync('tar', ['-cf', '-', 'package'], { cwd }));
}
