import fs from 'node:fs';
import { compare, expectSuccess, fillFolder, race } from '../measure.js';

const WRITE = { code: 'open("out.txt", "w").write(str(input_data))' };

function writeAmong(executor, context) {
  let count = 0;
  const run = async () => {
    const { committed } = await expectSuccess(executor.execute(WRITE, context, { input: `${count++} ${Date.now()}` }), {
      warm: true,
    });
    if (!committed) throw new Error('Nothing was committed.');
  };
  return { before: () => executor.warm(context), run };
}

export async function largeDirectory({ createExecutor, openContext, rounds }) {
  const executor = createExecutor();
  const [small, large] = [await openContext('ten'), await openContext('large')];
  fillFolder(small.sandboxDir, 10);
  if (fs.readdirSync(large.sandboxDir).length === 0) fillFolder(large.sandboxDir, 100_000);
  const times = await race({ large: writeAmong(executor, large), small: writeAmong(executor, small) }, rounds);
  let count = 0;
  const inARow = (context) => async () => {
    for (let calls = 0; calls < 10; calls++) {
      const { committed } = await expectSuccess(executor.execute(WRITE, context, { input: count++ }));
      if (!committed) throw new Error('Nothing was committed.');
    }
  };
  const rows = await race({ large: inARow(large), small: inARow(small) }, rounds / 2);
  return [
    compare('one committed write among 100,000 files, over the same among 10', times.large, times.small, { most: 1.3 }),
    compare('the same, ten calls back to back', rows.large, rows.small, { most: 1.3 }),
  ];
}

export async function copyStaging({ createExecutor, openContext, rounds }) {
  const context = await openContext('copy', { staging: 'copy' });
  fillFolder(context.sandboxDir, 10_000);
  const walk = (folder) => {
    for (const name of fs.readdirSync(folder))
      if (fs.lstatSync(`${folder}/${name}`).isDirectory()) walk(`${folder}/${name}`);
  };
  const times = await race(
    { call: writeAmong(createExecutor(), context), walk: () => walk(context.sandboxDir) },
    rounds / 2,
  );
  return [
    compare('`copy` staging, later calls among 10,000 files, over one `lstat` walk', times.call, times.walk, {
      most: 4,
    }),
  ];
}

export async function largeCommit({ createExecutor, openContext, rounds }) {
  const executor = createExecutor();
  const tool = { code: 'for i in range(input_data):\n    with open(f"f{i}.txt", "w") as file: file.write(str(i))' };
  let [context, count] = [undefined, 0];
  const commit = (input) => ({
    before: async () => executor.warm((context = await openContext(`commit-${Date.now()}-${count++}`))),
    run: () => expectSuccess(executor.execute(tool, context, { input })),
  });
  const times = await race({ many: commit(10_000), few: commit(1000) }, rounds / 10, 1500);
  return [compare('committing 10,000 files, over 1,000', times.many, times.few, { most: 12 })];
}

export async function syncing({ createExecutor, openContext, rounds }) {
  const [executor, context] = [createExecutor(), await openContext('syncing')];
  let count = 0;
  // A commit that only adds a file syncs nothing.
  const adding = {
    before: () => executor.warm(context),
    run: () => expectSuccess(executor.execute({ code: `open("${Date.now()}-${count++}", "w").write("x")` }, context)),
  };
  const byHand = async () => {
    await adding.run();
    fs.writeFileSync(`${context.sandboxDir}/peer.tmp`, String(count), { flush: true });
    fs.renameSync(`${context.sandboxDir}/peer.tmp`, `${context.sandboxDir}/peer`);
  };
  const times = await race(
    { replacing: writeAmong(executor, context), adding, peer: { ...adding, run: byHand } },
    rounds,
  );
  return [
    compare('a call that replaces a file, over one that adds a file', times.replacing, times.adding),
    compare('the same, over adding a file and then a bare write, `fsync` and rename', times.replacing, times.peer, {
      most: 1.3,
    }),
  ];
}

export async function nestedFolders({ createExecutor, openContext, rounds }) {
  const executor = createExecutor();
  let [context, count] = [undefined, 0];
  const make = (step, errorCode) => ({
    before: async () => executor.warm((context = await openContext(`folders-${Date.now()}-${count++}`))),
    run: async () => {
      const { error } = await executor.execute({ code: `import os\nfor i in range(1600): ${step}` }, context);
      if (error?.code !== errorCode) throw new Error(error?.message ?? 'The call was not refused.');
    },
  });
  const times = await race(
    { nested: make('os.mkdir("d"); os.chdir("d")', 'limit'), flat: make('os.mkdir(str(i))') },
    rounds / 10,
    1500,
  );
  return [
    compare('refusing 1,600 nested folders, over committing as many side by side', times.nested, times.flat, {
      most: 1.5,
    }),
  ];
}
