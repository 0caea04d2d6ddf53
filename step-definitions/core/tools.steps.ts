import { Given } from '@cucumber/cucumber';
import { z } from 'zod';
import type { Scenario } from '../support/world.js';

Given('a {language} tool:', function (this: Scenario, language, code) {
  this.tool = { language, code: this.expand(code) };
});

Given('a {language} tool {code}', function (this: Scenario, language, code) {
  this.tool = { language, code };
});

Given(/^the tool is (\{[^]*\}|null|\[\])$/, function (this: Scenario, tool) {
  this.tool = this.parse(tool);
});

Given('the tool has {fields}', function (this: Scenario, fields) {
  Object.assign(this.tool, fields);
});

Given('the tool takes and gives a zod object whose count defaults to 3 and must be below 5', function (this: Scenario) {
  const schema = z.object({ count: z.number().lt(5).default(3) });
  Object.assign(this.tool, { inputSchema: schema, outputSchema: schema });
});
