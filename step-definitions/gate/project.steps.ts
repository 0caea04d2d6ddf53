// The project is the scenario's sandbox directory.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { Given } from '@cucumber/cucumber';
import { parse } from 'yaml';
import { Subjects } from '../support/subjects.js';
import { PROJECT, type Scenario } from '../support/world.js';
import { Gate } from './gate.js';
import { composeProject } from './runner-projects.js';
import { PYTEST_PYTHON } from './toolchains.js';

const PASSING: Record<string, string> = {
  py: 'import unittest\nclass It(unittest.TestCase):\n    def test_it(self): assert True\n',
  js: 'require("node:test")("it", () => { require("assert")(true); });\n',
  mjs: 'import test from "node:test"; import assert from "node:assert";\ntest("it", () => { assert(true); });\n',
  ts: 'import test from "node:test"; import assert from "node:assert";\ntest("it", (): void => { assert(true); });\n',
};

Given('a project with these files:', function (this: Scenario, files: string) {
  writeAll(this, parse(files));
});

Given(
  /^a project for (.*) with a test that ([a-z, ]+)$/,
  async function (this: Scenario, runner: string, deeds: string) {
    if (/calls|panics/.test(deeds)) await startWebServer(this);
    writeAll(this, composeProject(runner, deeds.split(/,? and one that |, one that /)));
    install(this, runner);
  },
);

Given("the project's runner {word} is installed", function (this: Scenario, runner: string) {
  install(this, runner);
});

Given(/^a (passing|failing) test in (?:each of )?"(.*)"$/, function (this: Scenario, kind: string, paths: string) {
  for (const path of paths.split(', ')) {
    const extension = path.split('.').at(-1)!;
    const text = PASSING[extension] ?? PASSING[extension === 'cjs' ? 'js' : 'ts'];
    this.write(path, kind === 'passing' ? text : text.replace('True', 'False').replace('true', 'false'));
  }
});

Given("a copy of the gate's sample {path} at {path}", function (this: Scenario, name: string, path: string) {
  fs.cpSync(join(PROJECT, 'features/samples/gate', name), this.locate(path), { recursive: true });
});

Given('something keeps changing {path}', function (this: Scenario, path: string) {
  const timer = setInterval(() => this.write(path, String(Math.random())), 5);
  this.defer(() => clearInterval(timer));
});

/** Later steps can name its {port}. */
Given("a web server on the host for the project's tests to call", async function (this: Scenario) {
  await startWebServer(this);
});

Given(/^the gate looks for programs (only|first) in "(.*)"$/, function (this: Scenario, how: string, folders: string) {
  this.setVariable('PATH', this.expand(folders) + (how === 'first' ? `:${process.env.PATH}` : ''));
});

Given('a Go module cache in {path} that holds {path}', function (this: Scenario, cache: string, module: string) {
  const download = `${cache}/cache/download/${module}/@v`;
  const source = join(this.folder, 'zip');
  const files = { 'go.mod': `module ${module}\n`, 'dep.go': 'package dep\nconst Answer = 42\n' };
  for (const [name, text] of Object.entries(files)) this.write(`${source}/${module}@v1.0.0/${name}`, text);
  this.write(`${download}/v1.0.0.mod`, files['go.mod']);
  this.write(`${download}/v1.0.0.info`, '{"Version":"v1.0.0"}');
  const zip = 'import sys, zipfile\nwith zipfile.ZipFile(sys.argv[1], "w") as z: [z.write(f) for f in sys.argv[2:]]';
  const names = Object.keys(files).map((name) => `${module}@v1.0.0/${name}`);
  execFileSync('python3', ['-c', zip, `${download}/v1.0.0.zip`, ...names], { cwd: source });
  // This writes the project's go.sum.
  execFileSync('go', ['mod', 'download', module], {
    cwd: this.sandboxDir,
    env: {
      ...process.env,
      GOPROXY: `file://${cache}/cache/download`,
      GOSUMDB: 'off',
      GOFLAGS: '-modcacherw',
      GOPATH: join(this.folder, 'gopath'),
      GOCACHE: join(this.folder, 'gocache'),
    },
  });
});

function writeAll(scenario: Scenario, files: Record<string, string>) {
  for (const [path, text] of Object.entries(files)) scenario.write(path, scenario.expand(text));
}

/** The other runners come with their language. */
function install(scenario: Scenario, runner: string) {
  const { grants } = scenario.of(Gate);
  if (runner === 'pytest') grants.interpreters = { python: PYTEST_PYTHON };
  if (!['mocha', 'jest', 'vitest'].includes(runner)) return;
  const modules = fs.realpathSync(join(PROJECT, 'node_modules'));
  fs.mkdirSync(scenario.locate('node_modules'), { recursive: true });
  fs.symlinkSync(join(modules, runner), scenario.locate(`node_modules/${runner}`));
  grants.readPaths = [modules];
}

async function startWebServer(scenario: Scenario) {
  const seen = { connections: 0 };
  const server = http.createServer((_, response) => response.end('hello')).listen(0, '127.0.0.1');
  server.on('connection', () => seen.connections++);
  await once(server, 'listening');
  scenario.defer(() => server.close().closeAllConnections());
  scenario.names.port = String((server.address() as AddressInfo).port);
  scenario.of(Subjects).set('web server', seen);
}
