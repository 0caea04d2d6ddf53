import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { Then } from '@cucumber/cucumber';
import fc from 'fast-check';
import type { FileChange } from 'inline-tool-executor';
import { diagnose } from '../support/requirements.js';
import { describeTree } from '../support/trees.js';
import type { Scenario } from '../support/world.js';

// An operation that does not fit the tree fails in the same way on both sides, and is passed over. Links lead to one
// name in their own folder, and hard links are replaced before a write, since a commit does not keep them joined.
const CODE = `
import json, os, shutil, sys

def unshare(path):
    if os.path.isfile(path) and os.stat(path).st_nlink > 1:
        real = os.path.realpath(path)
        shutil.copy(real, real + "~")
        os.replace(real + "~", real)

def remove(path):
    shutil.rmtree(path) if os.path.isdir(path) and not os.path.islink(path) else os.remove(path)

for kind, path, other, number in json.loads(sys.argv[1]):
    try:
        if kind in ("write", "append", "chmod"): unshare(path)
        if kind in ("write", "append"):
            with open(path, kind[0]) as file: file.write(str(number))
        if kind == "chmod": os.chmod(path, [0o755, 0o700, 0o750][number])
        if kind in ("delete", "remake"): remove(path)
        if kind in ("mkdir", "remake"): os.makedirs(path)
        if kind == "rename": os.rename(path, other)
        if kind == "symlink": os.symlink("abc"[number], path)
        if kind == "link" and not os.path.islink(path): os.link(path, other)
    except OSError:
        pass
`;

/** As `describeTree` does. */
const DESCRIBE = `
import hashlib, os
def describe(path):
    if os.path.islink(path): return "link " + os.readlink(path)
    mode = "%o" % (os.stat(path).st_mode & 0o7777)
    return "folder " + mode if os.path.isdir(path) else f"file {mode} " + hashlib.sha256(open(path, "rb").read()).hexdigest()
paths = [os.path.join(folder, name)[2:] for folder, *kinds in os.walk(".") for names in kinds for name in names]
return {path: describe(path) for path in paths}
`;

const path = fc.array(fc.constantFrom('a', 'b', 'c'), { minLength: 1, maxLength: 3 }).map((names) => names.join('/'));
const kind = fc.constantFrom(
  'write',
  'write',
  'append',
  'delete',
  'rename',
  'rename',
  'chmod',
  'symlink',
  'link',
  'mkdir',
  'remake',
);
const calls = fc.array(fc.array(fc.tuple(kind, path, path, fc.nat(2)), { minLength: 4, maxLength: 14 }), {
  minLength: 1,
  maxLength: 3,
});

function plant(folder: string) {
  for (const each of ['a/a', 'a/c', 'b']) fs.mkdirSync(join(folder, each), { recursive: true });
  for (const each of ['a/a/a', 'a/a/b', 'a/b', 'b/a', 'c']) fs.writeFileSync(join(folder, each), '0');
  fs.symlinkSync('a', join(folder, 'b/b'));
}

function listDifference(before: Record<string, string>, after: Record<string, string>) {
  const paths = Object.keys({ ...before, ...after }).filter((each) => before[each] !== after[each]);
  return paths.sort().map((each) => `${!before[each] ? 'added' : after[each] ? 'modified' : 'deleted'} ${each}`);
}

Then(
  /^random operations with (overlay|copy) staging, (directly|in a draft), match a plain copy and revert to the original$/,
  { timeout: 600_000 },
  async function (this: Scenario, staging, way) {
    const { python } = (await diagnose()).interpreters;
    const spell = (changes: FileChange[]) => changes.map((change) => `${change.kind} ${change.path}`);
    let count = 0;
    const property = fc.asyncProperty(calls, async (batches) => {
      const [sandboxDir, plain] = ['app', 'plain'].map((name) => join(this.folder, `${name}${++count}`));
      [sandboxDir, plain].forEach(plant);
      const original = describeTree(plain);
      const context = await this.open({ sandboxDir, writable: true, staging });
      const draft = way === 'in a draft' ? await context.draft() : undefined;
      for (const batch of batches) {
        const [args, before] = [[JSON.stringify(batch)], describeTree(plain)];
        execFileSync(python!, ['-S', '-c', CODE, ...args], { cwd: plain });
        const { error, changes, sandbox } = await this.executor.execute({ code: CODE }, draft ?? context, { args });
        assert.deepEqual(
          [error, sandbox.staging, spell(changes)],
          [undefined, staging, listDifference(before, describeTree(plain))],
        );
      }
      if (draft) {
        assert.deepEqual(describeTree(sandboxDir), original);
        assert.deepEqual(spell((await draft.commit()).changes), listDifference(original, describeTree(plain)));
      }
      assert.deepEqual(describeTree(sandboxDir), describeTree(plain));
      for (const { id } of (await context.tracker.history()).reverse()) await context.tracker.revert(id);
      assert.deepEqual(describeTree(sandboxDir), original);
    });
    await fc.assert(property, { seed: Number(process.env.SEED ?? 3), numRuns: Number(process.env.RUNS ?? 25) });
  },
);

Then(
  'random calls in a session do to the directory what they would do unconfined',
  { timeout: 600_000 },
  async function (this: Scenario) {
    const { python } = (await diagnose()).interpreters;
    const run = (cwd: string, args: string[]) => execFileSync(python!, ['-S', '-c', CODE, ...args], { cwd });
    const steps = fc.array(fc.tuple(fc.constantFrom('kept', 'failed', 'host'), calls), { minLength: 3, maxLength: 5 });
    let count = 0;
    const property = fc.asyncProperty(steps, async (batches) => {
      const [sandboxDir, plain] = ['app', 'plain'].map((name) => join(this.folder, `${name}${++count}`));
      [sandboxDir, plain].forEach(plant);
      const session = await this.executor.openSession(await this.open({ sandboxDir, writable: true }));
      for (const [who, batch] of batches) {
        const [args, before] = [[JSON.stringify(batch.flat())], describeTree(plain)];
        if (who !== 'failed') run(plain, args);
        if (who === 'host') run(sandboxDir, args);
        const code = { kept: CODE, failed: `${CODE}\n1 / 0`, host: 'pass' }[who];
        const { success, changes } = await this.executor.execute({ code }, session, { args });
        assert.equal(success, who !== 'failed');
        const listed = changes.map((change) => `${change.kind} ${change.path}`);
        if (success) assert.deepEqual(listed, who === 'host' ? [] : listDifference(before, describeTree(plain)));
        assert.deepEqual(describeTree(sandboxDir), describeTree(plain));
        const view = await this.executor.execute({ code: DESCRIBE }, session);
        assert.deepEqual([view.success && view.value, view.changes], [describeTree(plain), []]);
      }
      await session.close();
    });
    await fc.assert(property, { seed: Number(process.env.SEED ?? 3), numRuns: Number(process.env.RUNS ?? 12) });
  },
);
