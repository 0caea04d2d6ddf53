import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Then } from '@cucumber/cucumber';
import { startHost, withTmpfs } from '../support/host-program.js';
import { describeTree } from '../support/trees.js';
import type { Scenario } from '../support/world.js';

/** One of each kind of change. */
const TOOL = {
  code: [
    'import os, shutil',
    'open("edited", "w").write("new" * 3000); os.chmod("kept", 0o700); shutil.rmtree("gone")',
    'os.remove("turns"); os.mkdir("turns"); open("turns/inner", "w").write("x" * 9000); os.symlink("edited", "link")',
  ].join('\n'),
};
const MOST_STEPS = 300;

function plant(sandboxDir: string) {
  fs.rmSync(sandboxDir, { recursive: true, force: true });
  for (const folder of ['gone', 'kept']) fs.mkdirSync(`${sandboxDir}/${folder}`, { recursive: true });
  for (const file of ['edited', 'turns', 'gone/file']) fs.writeFileSync(`${sandboxDir}/${file}`, 'old'.repeat(3000));
}

/** Counts the calls that change a file, from a commit's first, and dies before the given one. */
function dieAt(step: number) {
  let left = Infinity;
  for (const name of 'mkdir rename link symlink unlink rmdir copyFile writeFile chmod utimes'.split(' ')) {
    const original = (fs as any)[`${name}Sync`];
    (fs as any)[`${name}Sync`] = (...args: unknown[]) => {
      if (left === Infinity && String(args[0]).endsWith('/pending')) left = step;
      if (left-- === 0) process.kill(process.pid, 'SIGKILL');
      return original(...args);
    };
  }
}

Then(
  /^a host killed at each step of a (commit|revert), with its state on (the same|another) file system, leaves the tree old or new$/,
  { timeout: 900_000 },
  async function (this: Scenario, action, place) {
    const stateDir = place === 'another' ? fs.mkdtempSync('/dev/shm/scenario-') : this.names.state;
    if (place === 'another') this.defer(() => fs.rmSync(stateDir, { recursive: true }));
    const options = { writable: true, stateDir };
    plant(this.sandboxDir);
    const original = describeTree(this.sandboxDir);
    await this.open(options);
    await this.execute(TOOL);
    const changed = describeTree(this.sandboxDir);
    const [old, next] = action === 'commit' ? [original, changed] : [changed, original];

    const seen: string[] = [];
    for (let step = 0; step < MOST_STEPS; step++) {
      plant(this.sandboxDir);
      const { id } = action === 'revert' ? await this.execute(TOOL) : { id: '' };
      const commits = (await this.context.tracker.history()).length;
      const { signal, stdout, stderr } = await startHost(
        this,
        `const context = await SkillContext.open({ sandboxDir, ...${JSON.stringify(options)} });
        (${dieAt})(${step});
        ${id ? `await context.tracker.revert('${id}')` : `await new InlineToolExecutor({ isolation, spares: 0 }).execute(${JSON.stringify(TOOL)}, context)`};
        fs.writeSync(1, 'finished');`,
      );
      const isHalfDone = ![old, next].some((tree) => isDeepStrictEqual(describeTree(this.sandboxDir), tree));
      await this.context.close();
      await this.open(options);
      const hasLanded = (await this.context.tracker.history()).length > commits;
      assert.deepEqual(describeTree(this.sandboxDir), hasLanded ? next : old, `after step ${step}`);
      seen.push(isHalfDone ? 'repaired' : hasLanded ? 'new' : 'old');
      if (stdout === 'finished') break;
      assert.equal(signal, 'SIGKILL', stderr);
    }
    assert.ok(seen.length < MOST_STEPS);
    assert.deepEqual(new Set(seen), new Set(['old', 'repaired', 'new']));
  },
);

Then(
  /^a (commit|revert) on a small tmpfs, with its state on (the same|another) file system, is all or nothing however little room is left$/,
  async function (this: Scenario, action, place) {
    const disk = join(this.folder, 'disk');
    const options = {
      sandboxDir: `${disk}/app`,
      writable: true,
      ...(place === 'the same' && { stateDir: `${disk}/state` }),
    };
    const code = `
      import assert from 'node:assert/strict';
      import { createHash } from 'node:crypto';
      ${plant}
      ${describeTree}
      const options = ${JSON.stringify(options)};
      const look = () => describeTree(options.sandboxDir);
      plant(options.sandboxDir);
      const [context, original] = [await SkillContext.open(options), look()];
      const draft = await context.draft();
      assert.equal((await new InlineToolExecutor({ isolation, spares: 0 }).execute(${JSON.stringify(TOOL)}, draft)).error, undefined);
      const commit = ${action === 'revert'} && (await draft.commit());
      const old = look();
      fs.writeFileSync('${disk}/filler', '');
      assert.throws(() => fs.writeFileSync('${disk}/filler', Buffer.alloc(4e6)), { code: 'ENOSPC' });
      let failures = 0;
      for (; failures < 100; failures++) {
        const error = await (commit ? context.tracker.revert(commit.id) : draft.commit()).then(() => {}, (error) => error);
        if (!error) break;
        assert.match(error.message, /The disk is full/);
        assert.deepEqual(look(), old);
        fs.truncateSync('${disk}/filler', fs.statSync('${disk}/filler').size - 4096);
      }
      if (commit) assert.deepEqual(look(), original);
      else assert.deepEqual(Object.keys(look()).sort(), ['edited', 'kept', 'link', 'turns', 'turns/inner']);
      console.log(failures > 3);`;
    const { stdout, stderr } = await startHost(this, code, { within: withTmpfs(disk, 3e6) });
    assert.equal(stdout, 'true', stderr);
  },
);
