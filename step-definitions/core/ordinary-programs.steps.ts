import assert from 'node:assert/strict';
import { Given } from '@cucumber/cucumber';
import type { Scenario } from '../support/world.js';

Given('host.meanwhile\\() runs the {language} tool {code}', function (this: Scenario, language, code) {
  this.call.functions = { meanwhile: async () => assert.ok((await this.execute({ language, code }, {})).success) };
});
