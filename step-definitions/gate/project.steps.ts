import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { join } from 'node:path';
import { Given, Then } from '@cucumber/cucumber';
import { parse } from 'yaml';
import { PROJECT, type Scenario } from '../support/world.js';
import { writeProject } from './projects.js';
import { gateOf, picture, PYTEST_PYTHON } from './state.js';

const PASSING: Record<string, string> = {
  py: 'import unittest\nclass It(unittest.TestCase):\n    def test_it(self): assert True\n',
  js: 'require("node:test")("it", () => { require("assert")(true); });\n',
  mjs: 'import test from "node:test"; import assert from "node:assert";\ntest("it", () => { assert(true); });\n',
  ts: 'import test from "node:test"; import assert from "node:assert";\ntest("it", (): void => { assert(true); });\n',
};

function writeAll(scenario: Scenario, files: Record<string, string>) {
  for (const [path, text] of Object.entries(files)) scenario.write(path, scenario.expand(text));
}

function install(scenario: Scenario, runner: string) {
  const { grants } = gateOf(scenario);
  if (runner === 'pytest') grants.interpreters = { python: PYTEST_PYTHON };
  if (!['mocha', 'jest', 'vitest'].includes(runner)) return;
  const modules = fs.realpathSync(join(PROJECT, 'node_modules'));
  fs.mkdirSync(scenario.locate('node_modules'), { recursive: true });
  fs.symlinkSync(join(modules, runner), scenario.locate(`node_modules/${runner}`));
  grants.readPaths = [...(grants.readPaths ?? []), modules];
}

Given('a project with these files:', function (this: Scenario, files) {
  writeAll(this, parse(files));
});

Given(/^a project for (.*) with a test that ([a-z, ]+)$/, async function (this: Scenario, runner, text: string) {
  if (/calls|panics/.test(text) && !this.names.port) await listen(this);
  writeAll(this, writeProject(runner, text.split(/,? and one that |, one that /)));
  install(this, runner);
});

Given(/^the project's runner (\w+) is installed$/, function (this: Scenario, runner) {
  install(this, runner);
});

Given(/^a (passing|failing) test in each of "(.*)"$/, function (this: Scenario, kind, paths: string) {
  for (const path of paths.split(', ')) {
    const extension = path.split('.').at(-1)!;
    const text = PASSING[extension] ?? PASSING[extension === 'cjs' ? 'js' : 'ts'];
    this.write(path, kind === 'passing' ? text : text.replace('True', 'False').replace('true', 'false'));
  }
});

Given(/^the project's context has (\{.*\})$/, function (this: Scenario, grants) {
  Object.assign(gateOf(this).grants, this.parse(grants));
});

Given("a web server on the host for the project's tests to call", async function (this: Scenario) {
  await listen(this);
});

Given(/^the gate looks for programs (only|first) in "(.*)"$/, function (this: Scenario, how, folders) {
  putOnPath(this, this.expand(folders) + (how === 'first' ? `:${process.env.PATH}` : ''));
});

Given("the gate's host has a {string} that does not work", function (this: Scenario, name) {
  fs.chmodSync(this.write(`{outside}/${name}`, '#!/bin/sh\nexit 1\n'), 0o755);
  putOnPath(this, `${this.names.outside}:${process.env.PATH}`);
});

Given("the host's cargo keeps its token in {string}", function (this: Scenario, folder) {
  const { CARGO_HOME } = process.env;
  process.env.CARGO_HOME = this.expand(folder);
  this.defer(() => (CARGO_HOME ? (process.env.CARGO_HOME = CARGO_HOME) : delete process.env.CARGO_HOME));
});

Given(/^the project's "(.*)" is saved (with a BOM and CRLF|as UTF-16)$/, function (this: Scenario, path, form) {
  const text = `\uFEFF${fs.readFileSync(this.locate(path), 'utf8').replaceAll('\n', '\r\n')}`;
  this.write(path, Buffer.from(text, form === 'as UTF-16' ? 'utf16le' : 'utf8'));
});

Given('a Go module cache in {string} that holds {string}', function (this: Scenario, cache, module) {
  const download = this.locate(`${cache}/cache/download/${module}/@v`);
  const source = join(this.folder, 'zip');
  const files = { 'go.mod': `module ${module}\n`, 'dep.go': 'package dep\nconst Answer = 42\n' };
  for (const [name, text] of Object.entries(files)) this.write(`${source}/${module}@v1.0.0/${name}`, text);
  this.write(`${download}/v1.0.0.mod`, files['go.mod']);
  this.write(`${download}/v1.0.0.info`, '{"Version":"v1.0.0"}');
  const zip = 'import sys, zipfile\nwith zipfile.ZipFile(sys.argv[1], "w") as z: [z.write(f) for f in sys.argv[2:]]';
  const names = Object.keys(files).map((name) => `${module}@v1.0.0/${name}`);
  execFileSync('python3', ['-c', zip, `${download}/v1.0.0.zip`, ...names], { cwd: source });
  const env = {
    ...process.env,
    GOPROXY: `file://${this.locate(cache)}/cache/download`,
    GOSUMDB: 'off',
    GOFLAGS: '-modcacherw',
  };
  const homes = { GOPATH: join(this.folder, 'gopath'), GOCACHE: join(this.folder, 'gocache') };
  execFileSync('go', ['mod', 'download', module], { cwd: this.sandboxDir, env: { ...env, ...homes } });
});

Then("the project's directory is as it was", function (this: Scenario) {
  assert.deepEqual(picture(this.sandboxDir), gateOf(this).before);
});

Then(/^the project's tests (never reached|reached) that server$/, function (this: Scenario, verb) {
  assert.equal(gateOf(this).connections > 0, verb === 'reached');
});

function putOnPath(scenario: Scenario, folders: string) {
  const { PATH } = process.env;
  process.env.PATH = folders;
  scenario.defer(() => (process.env.PATH = PATH));
}

async function listen(scenario: Scenario) {
  const server = http.createServer((_, response) => response.end('hello')).listen(0, '127.0.0.1');
  server.on('connection', () => gateOf(scenario).connections++);
  await once(server, 'listening');
  scenario.names.port = String((server.address() as any).port);
  scenario.defer(() => (server.closeAllConnections(), server.close()));
}
