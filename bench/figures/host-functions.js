import { setTimeout } from 'node:timers/promises';
import { execa } from 'execa';
import { expectSuccess, summarize } from '../measure.js';

const [TRIPS, WAITS, WAIT_MS] = [500, 20, 100];
const functions = { echo: (value) => value, wait: () => setTimeout(WAIT_MS) };

// Each tool times itself, after its imports, and returns the ms.
const python = (imports, work) => ({
  code: `import ${imports}\nstart = time.perf_counter()\n${work}\nreturn 1000 * (time.perf_counter() - start)`,
});
const javascript = (work) => ({
  language: 'javascript',
  code: `const start = performance.now();\n${work}\nreturn performance.now() - start;`,
});

const ROUND_TRIPS = {
  Python: python('time', `for n in range(${TRIPS}): host.echo(n)`),
  'Python, awaited': python('time', `for n in range(${TRIPS}): await host.echo(n)`),
  JavaScript: javascript(`for (let n = 0; n < ${TRIPS}; n++) await host.echo(n);`),
};
const SIDE_BY_SIDE = {
  'Python, `asyncio.gather`': python(
    'asyncio, time',
    `await asyncio.gather(*[host.aio.wait() for _ in range(${WAITS})])`,
  ),
  'Python, threads': python(
    'concurrent.futures.thread as f, time',
    `list(f.ThreadPoolExecutor(${WAITS}).map(host.wait, range(${WAITS})))`,
  ),
  JavaScript: javascript(`await Promise.all(Array.from({ length: ${WAITS} }, () => host.wait()));`),
};
/** The least that a round trip can take: a line of JSON to Node and back, with no sandbox. */
const BARE = `
import json, os, sys, time
start = time.perf_counter()
for n in range(${TRIPS}):
    os.write(1, json.dumps([n]).encode() + b"\\n")
    json.loads(os.read(0, 999))
sys.stderr.write(str(1000 * (time.perf_counter() - start)))
`;

export async function hostFunctions({ python: program, createExecutor, openContext, rounds }) {
  const [executor, context] = [createExecutor(), await openContext('functions')];
  const toContenders = (tools) =>
    Object.entries(tools).map(([name, tool]) => [
      name,
      async () => {
        await executor.warm(context, tool);
        return (await expectSuccess(executor.execute(tool, context, { functions }))).value;
      },
    ]);
  const { bare, ...trips } = await collect(
    [...toContenders(ROUND_TRIPS), ['bare', () => timeBare(program)]],
    rounds / 2,
  );
  const waits = await collect(toContenders(SIDE_BY_SIDE), rounds / 4);
  const spell = ({ median, p95 }) => `${(median / TRIPS).toFixed(3)} (${(p95 / TRIPS).toFixed(3)})`;
  return [
    ...Object.entries(trips).map(([name, times]) => ({
      figure: `ms for a host function's round trip: ${name}`,
      value: times.median / TRIPS,
      most: 0.3,
      detail: `${spell(times)} ms; over bare pipes ${spell(bare)} ms`,
    })),
    ...Object.entries(waits).map(([name, { median, p95 }]) => ({
      figure: `${WAITS} host functions that each wait ${WAIT_MS} ms: ${name}`,
      value: median,
      unit: 'ms',
      most: 200,
      detail: `p95 ${p95.toFixed(1)} ms`,
    })),
  ];
}

/** As `race` does, but each contender gives its own time. */
async function collect(contenders, rounds) {
  const times = contenders.map(() => []);
  for (let round = -2; round < rounds; round++) {
    for (const [index, [, run]] of contenders.entries()) {
      const ms = await run();
      if (round >= 0) times[index].push(ms);
    }
  }
  return Object.fromEntries(contenders.map(([name], index) => [name, summarize(times[index])]));
}

async function timeBare(program) {
  const child = execa(program, ['-c', BARE], { extendEnv: false, env: {}, buffer: { stdout: false } });
  child.stdout.on('data', (line) => child.stdin.write(`${JSON.stringify(JSON.parse(line))}\n`));
  return Number((await child).stderr);
}
