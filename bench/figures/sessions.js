import fs from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { bare, compare, expectSuccess, fillFolder, listDescendants, race, summarize } from '../measure.js';

const SMALL = { code: 'x = 1 + 1' };
const IN_A_ROW = 100;

function startJupyter(python) {
  const driver = execa(python, [fileURLToPath(new URL('../jupyter.py', import.meta.url))], {
    stderr: 'ignore',
    buffer: false,
  });
  const answers = createInterface(driver.stdout)[Symbol.asyncIterator]();
  const time = async (line) => {
    driver.stdin.write(`${line}\n`);
    const { value } = await answers.next();
    if (value === undefined) throw new Error(`This figure needs ipykernel and jupyter_client for ${python}.`);
    return Number(value);
  };
  driver.catch(() => undefined);
  return { time, close: () => (driver.stdin.end(), driver.catch(() => undefined)) };
}

async function time(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Contenders give their own times. Each round is `calls` of one, back to back, then as many of the next. */
async function alternate(contenders, rounds, calls) {
  const times = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let round = -2; round < rounds; round++) {
    for (const [name, contender] of Object.entries(contenders)) {
      await setTimeout(120);
      for (let call = 0; call < calls; call++) {
        const ms = await contender();
        if (round >= 0) times[name].push(ms);
      }
    }
  }
  return Object.fromEntries(Object.entries(times).map(([name, each]) => [name, summarize(each)]));
}

export async function sessionAndJupyter({ createExecutor, openContext, rounds, python }) {
  const [executor, context] = [createExecutor(), await openContext('notebook', { writable: false })];
  const jupyter = startJupyter(python);
  let session;
  const call = () => expectSuccess(executor.execute(SMALL, session));
  const open = async () => {
    await session?.close();
    return time(async () => ((session = await executor.openSession(context)), call()));
  };
  try {
    const opening = await alternate({ ours: open, theirs: () => jupyter.time('start') }, rounds / 4, 1);
    const contenders = { ours: () => time(call), theirs: () => jupyter.time(SMALL.code) };
    const [rested, inARow] = [
      await alternate(contenders, rounds, 1),
      await alternate(contenders, rounds / 4, IN_A_ROW),
    ];
    return [
      compare("opening a session and its first call, over a Jupyter kernel's start", opening.ours, opening.theirs, {
        most: 0.25,
      }),
      compare("a small call in a read-only session, over Jupyter's round trip", rested.ours, rested.theirs, {
        most: 1,
      }),
      compare('the same, back to back', inARow.ours, inARow.theirs, { most: 1 }),
    ];
  } finally {
    await jupyter.close();
  }
}

export async function writableSession({ createExecutor, openContext, rounds, python }) {
  const executor = createExecutor();
  const rows = [];
  for (const [name, count] of [
    ['ten', 10],
    ['large', 100_000],
  ]) {
    const context = await openContext(name);
    if (fs.readdirSync(context.sandboxDir).length === 0) fillFolder(context.sandboxDir, count);
    const session = await executor.openSession(context);
    let written = 0;
    const write = () =>
      expectSuccess(executor.execute({ code: `open("${Date.now()}-${written++}", "w").write("x")` }, session));
    const contenders = {
      call: () => expectSuccess(executor.execute(SMALL, session)),
      bare: () => bare(python, '-c', SMALL),
    };
    const [small, writing] = [await race(contenders, rounds), await race({ ...contenders, call: write }, rounds)];
    const among = `among ${count.toLocaleString('en')} files`;
    rows.push(
      compare(`a small call in a writable session ${among}, over a bare spawn`, small.call, small.bare, { most: 0.25 }),
      compare('the same, adding a file', writing.call, writing.bare),
    );
    await session.close();
  }
  return rows;
}

export async function goTest({ createExecutor, openContext, rounds, folder }) {
  const [executor, context] = [createExecutor(), await openContext('go')];
  await context.write('go.mod', 'module sum\n\ngo 1.19\n');
  await context.write('sum.go', 'package sum\n\nfunc Sum(a, b int) int { return a + b }\n');
  await context.write(
    'sum_test.go',
    'package sum\n\nimport "testing"\n\nfunc TestSum(t *testing.T) {\n\tif Sum(1, 2) != 3 {\n\t\tt.Fail()\n\t}\n}\n',
  );
  const session = await executor.openSession(context, { limits: { timeoutMs: 120_000 } });
  const env = { PATH: '/usr/bin:/bin', HOME: `${folder}/go-home` };
  const measure = async (figure, code) => {
    const ours = () => expectSuccess(executor.execute({ language: 'bash', code }, session));
    const theirs = () =>
      execa('bash', ['-c', code], { cwd: context.sandboxDir, env, extendEnv: false, stdin: 'ignore' });
    const times = await race({ ours, theirs }, rounds / 2);
    return compare(figure, times.ours, times.theirs, { most: 1.5 });
  };
  return [
    await measure('a second `go test` in a session, over the same with no sandbox', 'go test ./...'),
    await measure('the same with `-count=1`, which links and runs the test again', 'go test -count=1 ./...'),
  ];
}

export async function loadedSession({ createExecutor, openContext, rounds }) {
  const [executor, context] = [createExecutor(), await openContext('notebook', { writable: false })];
  const rows = [];
  const empty = await executor.openSession(context);
  for (const [kind, code] of [
    ['bytes', 'data = [b"x" * 10**6 for _ in range(500)]'],
    ['a DataFrame', 'import numpy, pandas; data = pandas.DataFrame(numpy.ones((6_250_000, 10)))'],
  ]) {
    const loaded = await executor.openSession(context);
    await expectSuccess(executor.execute({ code }, loaded));
    const callIn = (session) => () => time(() => expectSuccess(executor.execute(SMALL, session)));
    const contenders = { loaded: callIn(loaded), empty: callIn(empty) };
    const [rested, inARow] = [
      await alternate(contenders, rounds, 1),
      await alternate(contenders, rounds / 8, IN_A_ROW),
    ];
    rows.push(
      compare(`a small call with 500 MB of ${kind} loaded, over one with nothing`, rested.loaded, rested.empty),
      compare('the same, back to back', inARow.loaded, inARow.empty),
    );
    await loaded.close();
  }
  return rows;
}

export async function sessionLeaks({ createExecutor, openContext, folder }) {
  const [executor, context] = [createExecutor(), await openContext('session-leaks', { keepHistory: 0 })];
  const session = await executor.openSession(context);
  const tools = [
    ...Array(30)
      .fill([
        { code: 'n = host.echo(input_data); n' },
        { language: 'javascript', code: 'const n = await host.echo(input_data); n' },
      ])
      .flat(),
    ...Array(30).fill({ language: 'bash', code: 'n=$(< "$TOOL_INPUT")' }),
    ...Array(4)
      .fill([{ code: 'open("out", "w").write(str(input_data))' }, { code: 'open("junk", "w"); 1 / 0' }])
      .flat(),
    { code: 'import os; os.abort()' },
    { language: 'bash', code: 'sleep 60', limits: { timeoutMs: 20 } },
  ];
  const run = async (count) => {
    for (let input = 0; input < count; input++) {
      const result = await executor.execute(tools[input % tools.length], session, {
        input,
        functions: { echo: (each) => each },
      });
      if (result.state === 'lost' || result.error?.code === 'internal') throw new Error(JSON.stringify(result));
    }
    await setTimeout(1000);
    globalThis.gc();
    const processes = listDescendants();
    const sum = (read) => processes.reduce((total, each) => total + read(each), 0);
    return {
      'descriptors of the host': fs.readdirSync('/proc/self/fd').length,
      processes: processes.length,
      'descriptors of theirs': sum((each) => fs.readdirSync(`${each}/fd`).length),
      'files of the session': fs
        .readdirSync(`${folder}/state/hosts`, { recursive: true })
        .filter((name) => !/pipe\d+$/.test(name)).length,
      'MB that they hold':
        sum((each) => Number(/^Pss:\s*(\d+)/m.exec(fs.readFileSync(`${each}/smaps_rollup`, 'latin1'))?.[1] ?? 0)) /
        1000,
      "MB of the host's heap": process.memoryUsage().heapUsed / 1e6,
    };
  };
  const [before, after] = [await run(1000), await run(5000)];
  return Object.keys(before).map((name) => ({
    figure: `growth over 5,000 mixed calls in a session: ${name}`,
    value: after[name] - before[name],
    unit: '',
    most: name.includes('MB') ? undefined : 0,
    detail: `from ${before[name].toFixed(0)}`,
  }));
}
