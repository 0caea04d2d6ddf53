import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Then } from '@cucumber/cucumber';
import { startHost, withTmpfs } from '../support/host-program.js';
import { needsProgram, succeeds } from '../support/requirements.js';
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
const MAX_STEPS = 300;

function plant(sandboxDir: string) {
  fs.rmSync(sandboxDir, { recursive: true, force: true });
  for (const folder of ['gone', 'kept']) fs.mkdirSync(`${sandboxDir}/${folder}`, { recursive: true });
  for (const file of ['edited', 'turns', 'gone/file']) fs.writeFileSync(`${sandboxDir}/${file}`, 'old'.repeat(3000));
}

function chooseStateDir(scenario: Scenario, place: string) {
  if (place !== 'another') return scenario.names.state;
  const stateDir = fs.mkdtempSync('/dev/shm/scenario-');
  scenario.defer(() => fs.rmSync(stateDir, { recursive: true }));
  return stateDir;
}

/** Counts the calls that change a file, from a commit's first, and dies before the given one. */
function dieAt(step: number) {
  const calls = fs as unknown as Record<string, (...args: unknown[]) => unknown>;
  let left = Infinity;
  for (const name of 'mkdir rename link symlink unlink rmdir copyFile writeFile chmod utimes'.split(' ')) {
    const original = calls[`${name}Sync`];
    calls[`${name}Sync`] = (...args: unknown[]) => {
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
    const options = { writable: true, stateDir: chooseStateDir(this, place) };
    plant(this.sandboxDir);
    const original = describeTree(this.sandboxDir);
    await this.open(options);
    await this.execute(TOOL);
    const changed = describeTree(this.sandboxDir);
    const [old, next] = action === 'commit' ? [original, changed] : [changed, original];

    const seen: string[] = [];
    for (let step = 0; step < MAX_STEPS; step++) {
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
    assert.ok(seen.length < MAX_STEPS);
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
      const executor = new InlineToolExecutor({ isolation, spares: 0 });
      assert.equal((await executor.execute(${JSON.stringify(TOOL)}, draft)).error, undefined);
      // Its cell's files would otherwise go, and make room, after the disk has been filled.
      await executor.close();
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

needsProgram('@needs-strace', 'strace', () => succeeds('strace', '-o', '/dev/null', 'true'));

Then(
  /^with its state on (the same|another) file system, a commit of `(.*)` does "(.*)"$/,
  async function (this: Scenario, place, code, order) {
    const log = join(this.folder, 'trace');
    plant(this.sandboxDir);
    const { stdout, stderr } = await startHost(
      this,
      `const context = await SkillContext.open({ sandboxDir, writable: true, stateDir: '${chooseStateDir(this, place)}' });
      const executor = new InlineToolExecutor({ isolation, spares: 0 });
      console.log((await executor.execute({ code: 'import os; ${code}' }, context)).committed);
      await executor.close();`,
      // With -z a call is one line, written when it has succeeded.
      { within: ['strace', '-fyz', '-b', 'execve', '-o', log, '-e', 'trace=/sync|rename|unlink'] },
    );
    assert.equal(stdout, 'true', stderr);
    const name = (line: string) => {
      if (/sync\w*\(/.test(line)) return `sync ${/(\d+\.next|commit\.json)>/.exec(line)?.[1] ?? 'journal'}`;
      if (line.includes(`"${this.sandboxDir}/`)) return line.includes('rename') ? 'change' : 'tidy';
      return /\/pending", .*\/applied"/.test(line) ? 'applied' : [];
    };
    const events = fs.readFileSync(log, 'utf8').split('\n').flatMap(name);
    // The first syncs run side by side.
    const first = events.splice(0, events.indexOf('change')).sort();
    assert.equal([...first, ...events].join(', '), order);
  },
);

Then(
  /^however few descriptors are left for (.*), it lands whole or ends as internal, and works once there are more$/,
  async function (this: Scenario, work) {
    const code = `
      import assert from 'node:assert/strict';
      import { createHash } from 'node:crypto';
      import { z } from 'zod';
      ${plant}
      ${describeTree}
      const [work, tool] = ${JSON.stringify([work, TOOL])};
      const executor = new InlineToolExecutor({ isolation, spares: 0 });
      const look = () => describeTree(sandboxDir);
      const [hoard, outcomes] = [[], new Set()];
      const starve = (left) => {
        assert.throws(() => { while (hoard.length < 300) hoard.push(fs.openSync('/dev/null')); }, { code: 'EMFILE' });
        hoard.splice(0, left).forEach((fd) => fs.closeSync(fd));
      };
      const run = async (target, atEnd = () => {}) => {
        // A schema is applied when the cell is dead, and before its changes are read.
        const outputSchema = z.any().transform(() => void atEnd());
        const { error, id } = await executor.execute({ ...tool, outputSchema }, target);
        if (error) throw error;
        return id;
      };
      plant(sandboxDir);
      const original = look();
      await run(await SkillContext.open({ sandboxDir, writable: true }));
      const [old, next] = work === 'a revert' ? [look(), original] : [original, look()];
      // One comes first: enough to read a file, too few to import a package.
      for (const left of [1, 0, 2, 3, 4, 5, 6, 7]) {
        plant(sandboxDir);
        const context = await SkillContext.open({ sandboxDir, writable: true });
        const draft = await context.draft();
        const id = work === 'the end of a call' || (await run(work === 'a revert' ? context : draft));
        const act = async (prepare) => {
          if (id === true) return run(context, prepare);
          prepare();
          if (work !== 'a revert') assert.match(await draft.diff(), /newnew/);
          return work === 'a revert' ? context.tracker.revert(id) : draft.commit();
        };
        const error = await act(() => starve(left)).then(() => {}, (error) => error);
        hoard.splice(0).forEach((fd) => fs.closeSync(fd));
        outcomes.add(error?.code ?? 'landed');
        assert.deepEqual(look(), error ? old : next);
        if (error) await act(() => {});
        assert.deepEqual(look(), next);
        await context.close();
      }
      await executor.close();
      console.log([...outcomes].sort().join());`;
    const { stdout, stderr } = await startHost(this, code, { within: ['sh', '-c', 'ulimit -n 256; exec "$@"', 'sh'] });
    assert.equal(stdout, 'internal,landed', stderr);
  },
);
