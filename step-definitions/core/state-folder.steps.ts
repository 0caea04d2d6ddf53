import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { Given, When } from '@cucumber/cucumber';
import { startHost } from '../support/host-program.js';
import type { Scenario } from '../support/world.js';

const HARMS: Record<string, (file: string) => void> = {
  emptied: (file) => fs.truncateSync(file),
  altered: (file) => fs.writeFileSync(file, 'x'.repeat(fs.statSync(file).size)),
  zeroed: (file) => fs.writeFileSync(file, Buffer.alloc(fs.statSync(file).size)),
  'cut short': (file) => fs.truncateSync(file, 100),
  deleted: (file) => fs.rmSync(file, { recursive: true, force: true }),
};

/** As tests of `find`. */
const PARTS: Record<string, string> = {
  'sockets and empty folders': '-type s -o -type d -empty',
  'old files': '-type f -mtime +7',
  "the stages' files": '-type f ( -path */stage[0-9]* -o -path */mirror[0-9]* )',
  "draft's bytes": '-type f -path */draft[0-9]*',
  "runtime's files": '-type f -path */runtime[0-9]*',
  'undo data': '-name *.old',
  record: '-path */sandboxes/* -name *.json',
};

function harm(scenario: Scenario, part: string, how: string) {
  const tests = (PARTS[part] ?? part.replace(/^every "(.*)"$/, '-name $1')).split(' ');
  // An overlay's work folder shuts out all but root, which find complains of.
  const found = execFileSync('sh', ['-c', 'find "$@" 2>/dev/null; :', 'sh', scenario.names.state, ...tests]);
  const files = String(found).split('\n').filter(Boolean);
  assert.ok(files.length > 0, `The state folder has no ${part}.`);
  files.forEach(HARMS[how]);
}

When(/^a cleaner deletes (.*) from the state folder$/, function (this: Scenario, part) {
  harm(this, part, 'deleted');
});

Given(
  /^a cleaner deletes (.*) from the state folder when the tool calls host.meanwhile\(\)$/,
  function (this: Scenario, part) {
    this.call.functions = { meanwhile: () => harm(this, part, 'deleted') };
  },
);

When(/^(every ".*") in the state folder is emptied$/, function (this: Scenario, part) {
  harm(this, part, 'emptied');
});

When(
  /^the (draft's bytes|runtime's files|undo data|record) (?:is|are) (emptied|altered|zeroed|cut short|deleted)$/,
  function (this: Scenario, part, how) {
    harm(this, part, how);
  },
);

Given("the host's files are a month old", function (this: Scenario) {
  const then = new Date(Date.now() - 30 * 86_400_000);
  for (const path of fs.readdirSync(this.sandboxDir, { recursive: true }))
    fs.utimesSync(this.locate(String(path)), then, then);
});

Given('{int} more files', function (this: Scenario, count) {
  for (let index = 0; index < count; index++) this.write(`more/${index}`, '');
});

Given(
  'a host was killed as it moved {string} to {string}, with its commit {word}',
  async function (this: Scenario, from, to, state) {
    const { signal, stderr } = await startHost(
      this,
      `const { renameSync } = fs;
      fs.renameSync = (from, to) => (from.endsWith('/${state}') ? process.kill(process.pid, 'SIGKILL') : renameSync(from, to));
      const context = await SkillContext.open({ sandboxDir, writable: true });
      await new InlineToolExecutor({ isolation, spares: 0 }).execute({ code: 'import os; os.rename("${from}", "${to}")' }, context);`,
    );
    assert.equal(signal, 'SIGKILL', stderr);
  },
);

When('I try to show the last commit', async function (this: Scenario) {
  await this.attempt(() => this.context.tracker.diff(this.result.id));
});

Given(/^(the stages' files) are emptied as the commit begins$/, function (this: Scenario, part) {
  this.call.onCommit = () => harm(this, part, 'emptied');
});
