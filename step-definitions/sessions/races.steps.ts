import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import { Then } from '@cucumber/cucumber';
import { execa } from 'execa';
import { describeTree } from '../support/trees.js';
import type { Scenario } from '../support/world.js';

/** Prints how many bytes of events a folder has had, each time that it is asked. Any opening in it is one. */
const WATCHER = `
import ctypes, os, select, sys
libc = ctypes.CDLL(None)
fd = libc.inotify_init()
assert libc.inotify_add_watch(fd, sys.argv[1].encode(), 0xFFF) > 0
print(flush=True)
for _ in sys.stdin:
    print(len(os.read(fd, 65536)) if select.select([fd], [], [], 0)[0] else 0, flush=True)`;

Then(
  'through {int} calls and edits of {path}, nothing in {path} is opened, changed or copied',
  async function (this: Scenario, calls, path, outside) {
    const before = describeTree(outside, { withTimes: true });
    const watcher = execa('python3', ['-c', WATCHER, outside], { reject: false });
    this.defer(() => (watcher.kill(), watcher));
    await once(watcher.stdout, 'data');
    const countEvents = async () => (watcher.stdin.write('\n'), Number((await once(watcher.stdout, 'data'))[0]));

    const endings = new Set();
    const hasRaced = () => endings.has(true) && endings.has('link');
    for (let round = 0; round < (hasRaced() ? calls : 10 * calls); round++) {
      if (round % 3 === 0) this.write(path, `host ${round}`);
      const { changes, error, committed, state } = await this.execute({ code: round % 2 ? 'pass' : '1 / 0' });
      assert.ok([undefined, 'exception', 'denied', 'conflict'].includes(error?.code), error?.message);
      assert.equal(state, 'kept');
      endings.add(committed).add(changes.some(({ type }) => type === 'symlink') && 'link');
      for (const { path, type } of committed ? changes : [])
        if (type === 'file' && fs.existsSync(this.locate(path)))
          assert.notEqual(fs.readFileSync(this.locate(path), 'utf8'), 'secret');
    }
    assert.ok(hasRaced(), 'The race never took place.');
    assert.equal(await countEvents(), 0);
    assert.deepEqual(describeTree(outside, { withTimes: true }), before);
    assert.ok((await countEvents()) > 0, 'The watcher missed the reading just above.');
  },
);
