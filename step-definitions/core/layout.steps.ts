import assert from 'node:assert/strict';
import { Then } from '@cucumber/cucumber';
import type { Linter } from 'eslint';
import { PROJECT, type Scenario } from '../support/world.js';

Then(
  /^the linter (refuses|allows) an import of "(.*)" in "(.*)"$/,
  async function (this: Scenario, verb: string, specifier: string, filePath: string) {
    // Loaded here, since they take a second and few runs need them.
    const [{ ESLint }, { configs }] = await Promise.all([import('eslint'), import('typescript-eslint')]);
    const linter = new ESLint({ cwd: PROJECT, overrideConfig: configs.disableTypeChecked as Linter.Config });
    const [{ messages }] = await linter.lintText(`export * from '${specifier}';\n`, { filePath });
    assert.deepEqual(
      messages.map(({ ruleId }) => ruleId),
      verb === 'refuses' ? ['no-restricted-imports'] : [],
    );
  },
);
