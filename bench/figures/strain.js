import fs from 'node:fs';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout } from 'node:timers/promises';
import { compare, expectSuccess, listDescendants, summarize } from '../measure.js';

const MIB = 2 ** 20;

export async function flood({ createExecutor, openContext }) {
  const [executor, context] = [createExecutor(), await openContext('flood')];
  const tool = { code: 'import sys\nfor _ in range(input_data): sys.stdout.buffer.write(b"x" * 999_999 + b"\\n")' };
  await expectSuccess(executor.execute(tool, context, { input: 0 }));
  globalThis.gc();
  const before = process.memoryUsage.rss();
  let peak = before;
  const sampler = setInterval(() => (peak = Math.max(peak, process.memoryUsage.rss())), 5);
  const delays = monitorEventLoopDelay({ resolution: 1 });
  delays.enable();
  await expectSuccess(executor.execute(tool, context, { input: 1000 }));
  delays.disable();
  clearInterval(sampler);
  const detail = `longest pause of the event loop ${(delays.max / 1e6).toFixed(0)} ms`;
  return [
    {
      figure: "growth of the host's memory while a tool prints 1 GB",
      value: (peak - before) / 1e6,
      unit: 'MB',
      most: 64,
      detail,
    },
  ];
}

export async function largeValue({ createExecutor, openContext, rounds }) {
  const [executor, context] = [createExecutor(), await openContext('value')];
  const tool = { code: 'return [{"id": n, "name": "x", "tags": [1, 2]} for n in range(400_000)]' };
  const [pauses, parses] = [[], []];
  let text;
  for (let round = 0; round < rounds / 4; round++) {
    globalThis.gc();
    const delays = monitorEventLoopDelay({ resolution: 1 });
    delays.enable();
    const { value } = await expectSuccess(executor.execute(tool, context));
    await setTimeout(10);
    delays.disable();
    pauses.push(delays.max / 1e6);
    text ??= JSON.stringify(value);
    globalThis.gc();
    const start = performance.now();
    JSON.parse(text);
    parses.push(performance.now() - start);
  }
  const figure = `longest pause for a value of ${Math.round(text.length / 1e6)} MB, over one \`JSON.parse\``;
  return [compare(figure, summarize(pauses), summarize(parses), { most: 1.5 })];
}

/** Each tool prints how far it has got, and is bounded at a few times its limit. */
export async function overshoot({ createExecutor, openContext, rounds }) {
  const [executor, context] = [createExecutor(), await openContext('overshoot')];
  const loops = [
    ['memory reached under a limit of 128 MiB', 'MiB', { maxMemoryBytes: 128 * MIB }, 'kept.append(b"x" * 2**20)'],
    ['processes reached under a limit of 16', '', { maxProcesses: 16 }, 'os.fork() or (time.sleep(5), os._exit(0))'],
    ['bytes written under a limit of 64 MiB', 'MiB', { maxWriteBytes: 64 * MIB }, 'open(f"f{n}", "wb").write(block)'],
  ];
  const rows = [];
  for (const [figure, unit, limits, step] of loops) {
    const code = `import os, time\nkept, block = [], b"x" * 2**20\nfor n in range(1, 500):\n    ${step}\n    print(n)\ntime.sleep(5)`;
    const reached = [];
    for (let round = 0; round < rounds / 4; round++) {
      await executor.warm(context);
      const { stdout, error } = await executor.execute({ code }, context, { limits });
      if (!(error?.limit in limits)) throw new Error(`The limit was not reported: ${JSON.stringify(error)}`);
      reached.push(Number(stdout.trim().split('\n').at(-1)));
    }
    rows.push({ figure: `most ${figure}`, value: Math.max(...reached), unit, detail: `least ${Math.min(...reached)}` });
  }
  return rows;
}

const MIX = [
  [{ code: 'return input_data' }],
  [{ code: 'open(f"f{input_data % 50}.txt", "w").write(str(input_data))\nreturn input_data' }, undefined, 'conflict'],
  [{ code: 'return host.echo(input_data)' }],
  [{ language: 'javascript', code: 'return input_data' }],
  [{ language: 'bash', code: 'sleep 30 & echo started' }],
  [{ code: 'raise ValueError("no")' }, 'exception'],
  [{ code: 'import os\nos.kill(os.getpid(), 11)' }, 'exit'],
  [{ code: 'import time\ntime.sleep(30)', limits: { timeoutMs: 50 } }, 'timeout'],
];

export async function soak({ createExecutor, openContext, rounds }) {
  const [executor, context, total] = [createExecutor({ concurrency: 8 }), await openContext('soak'), 500 * rounds];
  let [next, lost] = [0, 0];
  const work = async (until) => {
    for (let input = next++; input < until; input = next++) {
      const [tool, ...allowed] = MIX[input % MIX.length];
      const { error, value } = await executor.execute(tool, context, { input, functions: { echo: (given) => given } });
      const isRight = error
        ? allowed.includes(error.code)
        : allowed[0] === undefined && (tool.language === 'bash' || value === input);
      if (!isRight) lost++;
    }
  };
  // Each level is read after the spares have retired, so that it holds only what would have leaked.
  const runTo = async (until) => {
    await Promise.all(Array.from({ length: 8 }, () => work(until)));
    next = until;
    await setTimeout(32_000);
    globalThis.gc();
    const mounts = fs.readFileSync('/proc/self/mountinfo', 'utf8').split('\n').length;
    return {
      descriptors: fs.readdirSync('/proc/self/fd').length,
      processes: listDescendants().length,
      mounts,
      'heap MB': Math.round(process.memoryUsage().heapUsed / 1e6),
    };
  };
  const [early, late] = [await runTo(total / 5), await runTo(total)];
  const detail = Object.keys(early)
    .map((name) => `${name} ${early[name]} → ${late[name]}`)
    .join(', ');
  return [
    {
      figure: `calls lost of ${total.toLocaleString('en')} mixed ones, 8 at a time`,
      value: lost,
      unit: '',
      most: 0,
      detail,
    },
  ];
}
