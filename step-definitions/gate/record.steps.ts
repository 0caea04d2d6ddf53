import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { Then } from '@cucumber/cucumber';
import { type PromotionRecord, type Verdict, verifyRecord } from 'inline-tool-executor/gate';
import { Shell } from '../cli/shell.js';
import type { Scenario } from '../support/world.js';
import { Gate } from './gate.js';

/** The record passes through JSON, and has to give the same answer for a copy of the project. */
Then(
  /^the promotion record (?:in "(.*)" )?is (fresh|stale|refused)(?: once it has (\{.*\}))?$/,
  async function (this: Scenario, path: string | undefined, state: string, edits?: string) {
    const json = path ? fs.readFileSync(this.locate(path), 'utf8') : JSON.stringify(this.of(Gate).verdict.record);
    const record: PromotionRecord = { ...JSON.parse(json), ...this.parse<object>(edits ?? '{}') };
    const copy = fs.mkdtempSync(join(this.folder, 'copy-'));
    fs.cpSync(this.sandboxDir, copy, { recursive: true, verbatimSymlinks: true });
    for (const folder of [this.sandboxDir, copy]) {
      const verifying = verifyRecord(record, folder);
      if (state === 'refused')
        await assert.rejects(verifying, { code: 'invalid-option', message: /no promotion record/ });
      else assert.equal(await verifying, state === 'fresh');
    }
  },
);

Then(/^"(.*)" holds only the (printed )?promotion record$/, function (this: Scenario, path: string, printed?: string) {
  const { record }: Verdict = printed ? JSON.parse(this.of(Shell).last.stdout) : this.of(Gate).verdict;
  const folder = this.locate(path);
  const saved = fs.readdirSync(folder).map((name) => JSON.parse(fs.readFileSync(join(folder, name), 'utf8')));
  assert.deepEqual(saved, [record]);
});
