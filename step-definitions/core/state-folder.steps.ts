import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { Given, Then, When } from '@cucumber/cucumber';
import { startHost } from '../support/host-program.js';
import type { Scenario } from '../support/world.js';

const HARMS: Record<string, (file: string) => void> = {
  empties: (file) => fs.truncateSync(file),
  alters: (file) => fs.writeFileSync(file, 'x'.repeat(fs.statSync(file).size)),
  zeroes: (file) => fs.writeFileSync(file, Buffer.alloc(fs.statSync(file).size)),
  'cuts short': (file) => fs.truncateSync(file, 100),
  deletes: (file) => fs.rmSync(file, { recursive: true, force: true }),
};

/** As tests of `find`. */
const PARTS: Record<string, string> = {
  'sockets and empty folders': '-type s -o -type d -empty',
  'old files': '-type f -mtime +7',
  "the stages' files": '-type f ( -path */stage[0-9]* -o -path */mirror[0-9]* -o -path */mirrors/at-* )',
  "the draft's bytes": '-type f -path */draft[0-9]*',
  "the runtime's files": '-type f -path */runtime[0-9]*',
  'the undo data': '-name *.old',
  'the record': '-path */sandboxes/* -name *.json',
};

When(
  /^something (empties|alters|zeroes|cuts short|deletes) (.*) in the state folder( during host\.meanwhile\(\)| as the commit begins)?$/,
  function (this: Scenario, how, part, moment) {
    const act = () => findParts(this, part).forEach(HARMS[how]);
    if (!moment) act();
    else Object.assign(this.call, moment.includes('commit') ? { onCommit: act } : { functions: { meanwhile: act } });
  },
);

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

Then(
  'a tool finds the same copy of {path} in a second call, and under a new executor and context',
  async function (this: Scenario, input) {
    const tool = { code: 'import os; print(os.stat(input_data).st_ctime_ns, end="")' };
    const { stdout } = await this.execute(tool, { input });
    assert.match(stdout, /^\d+$/);
    assert.notEqual(stdout, String(fs.statSync(this.locate(input), { bigint: true }).ctimeNs));
    assert.equal((await this.execute(tool, { input })).stdout, stdout);
    await this.executor.close();
    const context = await this.open(this.contextOptions);
    assert.equal((await this.createExecutor().execute(tool, context, { input })).stdout, stdout);
  },
);

function findParts(scenario: Scenario, part: string) {
  const tests = (PARTS[part] ?? part.replace(/^every "(.*)"$/, '-name $1')).split(' ');
  // An overlay's work folder shuts out all but root, which find complains of.
  const found = execFileSync('sh', ['-c', 'find "$@" 2>/dev/null; :', 'sh', scenario.names.state, ...tests]);
  const files = String(found).split('\n').filter(Boolean);
  assert.ok(files.length > 0, `The state folder has no ${part}.`);
  return files;
}
