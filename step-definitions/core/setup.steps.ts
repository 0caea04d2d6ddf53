import fs from 'node:fs';
import { Given } from '@cucumber/cucumber';
import type { Scenario } from '../support/world.js';

Given(/^a (writable|read-only) skill context$/, async function (this: Scenario, mode) {
  await this.open({ writable: mode === 'writable' });
});

Given(/^a (writable|read-only) skill context with (\{.*\})$/, async function (this: Scenario, mode, options) {
  await this.open({ writable: mode === 'writable', ...this.parse(options) });
});

Given(
  /^a (writable|read-only) skill context holding "(.*)" with "(.*)"$/,
  async function (this: Scenario, mode, path, text) {
    this.write(path, text);
    await this.open({ writable: mode === 'writable' });
  },
);

Given(/^an executor with (\{.*\})$/, function (this: Scenario, options) {
  Object.assign(this.executorOptions, this.parse(options));
});

Given(/^a (python|javascript|typescript|bash) tool:$/, function (this: Scenario, language, code) {
  this.tool = { language, code: this.expand(code) };
});

Given(/^a (python|javascript|typescript|bash) tool `([^]*)`$/, function (this: Scenario, language, code) {
  this.tool = { language, code: this.expand(code) };
});

Given(/^the tool is (\{[^]*\}|null|\[\]|".*")$/, function (this: Scenario, tool) {
  this.tool = this.parse(tool);
});

Given(/^the tool has (\{.*\})$/, function (this: Scenario, fields) {
  Object.assign(this.tool, this.parse(fields));
});

Given(/^the call has (\{.*\})$/, function (this: Scenario, options) {
  Object.assign(this.call, this.parse(options));
});

Given(/^the tool is the skill's script "(.*)"$/, function (this: Scenario, script) {
  this.tool = { root: this.names.skill, script };
  this.call.readPaths = [this.names.skill];
});

Given(/^the file "([^"]*)" with "([^]*)"$/, function (this: Scenario, path, text) {
  this.write(path, text);
});

Given(/^the file "([^"]*)":$/, function (this: Scenario, path, text) {
  this.write(path, `${this.expand(text)}\n`);
});

Given(/^the link "(.*)" to "(.*)"$/, function (this: Scenario, path, target) {
  fs.mkdirSync(this.sandboxDir, { recursive: true });
  fs.symlinkSync(this.expand(target), this.locate(path));
});
