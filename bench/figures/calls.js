import fs from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { SandboxManager } from '@anthropic-ai/sandbox-runtime';
import { execa } from 'execa';
import { bare, compare, expectSuccess, listDescendants, race, summarize } from '../measure.js';

const PYTHON = { code: 'print("hi")' };
const IMPORTING = { code: 'import json, re\nprint("hi")' };
const JAVASCRIPT = { language: 'javascript', code: 'console.log("hi")' };
const PANDAS = { code: 'import pandas\nprint("hi")' };

function warmCall(executor, context, tool) {
  return {
    before: () => executor.warm(context, tool),
    run: () => expectSuccess(executor.execute(tool, context), { warm: true }),
  };
}

export async function latency({ isolation, python, createExecutor, openContext, rounds }) {
  const context = await openContext('calls');
  const [warm, cold] = [createExecutor(), createExecutor({ spares: 0 })];
  const filesystem = { denyRead: [], allowWrite: [context.sandboxDir], denyWrite: [] };
  await SandboxManager.initialize({ network: { allowedDomains: [], deniedDomains: [] }, filesystem });
  const times = await race(
    {
      bare: () => bare(python, '-c', PYTHON),
      warm: warmCall(warm, context, PYTHON),
      bareImporting: () => bare(python, '-c', IMPORTING),
      importing: warmCall(warm, context, IMPORTING),
      cold: () => expectSuccess(cold.execute(PYTHON, context), { warm: false }),
      node: () => bare(process.execPath, '-e', JAVASCRIPT),
      warmNode: warmCall(warm, context, JAVASCRIPT),
      peer: async () => {
        await execa(await SandboxManager.wrapWithSandbox(`${python} -c '${PYTHON.code}'`), { shell: true });
        SandboxManager.cleanupAfterCommand();
      },
    },
    rounds,
  );
  await SandboxManager.reset();
  const isForked = isolation !== 'bubblewrap';
  return [
    { ...compare('warm Python call, over bare', times.warm, times.bare, { most: isForked ? 0.25 : 0.35 }), times },
    compare('the same with `import json, re`', times.importing, times.bareImporting, isForked && { most: 0.45 }),
    compare('warm JavaScript call, over bare `node`', times.warmNode, times.node, { most: 0.35 }),
    compare('`@anthropic-ai/sandbox-runtime` used directly, over a warm call', times.peer, times.warm, { least: 10 }),
    compare('call with `spares: 0`, over bare', times.cold, times.bare),
  ];
}

export async function pandas({ python, createExecutor, openContext, rounds }) {
  const warm = warmCall(createExecutor({ preload: { python: ['pandas'] } }), await openContext('pandas'), PANDAS);
  const times = await race({ bare: { before: warm.before, run: () => bare(python, '-c', PANDAS) }, warm }, rounds / 4);
  return [compare('warm call that imports preloaded pandas, over bare', times.warm, times.bare, { most: 0.15 })];
}

export async function throughput({ python, createExecutor, openContext, rounds }) {
  const [executor, context, calls] = [createExecutor(), await openContext('throughput'), 100];
  const repeat = (run) => async () => {
    for (let count = 0; count < calls; count++) await run();
  };
  const contenders = {
    bare: repeat(() => bare(python, '-c', PYTHON)),
    ours: repeat(() => expectSuccess(executor.execute(PYTHON, context))),
  };
  const { bare: plain, ours } = await race(contenders, rounds / 10, 400);
  const rate = ({ median, p95 }) => `${((1000 * calls) / median).toFixed(1)} (${((1000 * calls) / p95).toFixed(1)})`;
  return [
    {
      figure: 'calls a second, back to back, over bare',
      value: plain.median / ours.median,
      least: 0.6,
      detail: `${rate(ours)} / ${rate(plain)} a second`,
    },
  ];
}

export async function timeLimit({ createExecutor, openContext, rounds }) {
  const [executor, context] = [createExecutor({ limits: { timeoutMs: 200 } }), await openContext('timeout')];
  const tool = { code: 'import signal\nsignal.signal(signal.SIGTERM, signal.SIG_IGN)\nwhile True: pass' };
  const late = [];
  for (let round = 0; round < rounds / 2; round++) {
    await executor.warm(context);
    const start = performance.now();
    if ((await executor.execute(tool, context)).error?.code !== 'timeout')
      throw new Error('The tool did not time out.');
    late.push(performance.now() - start - 200);
  }
  const { median, p95 } = summarize(late);
  return [
    {
      figure: 'lateness of a time-out, for a tool that ignores SIGTERM',
      value: median,
      unit: 'ms',
      most: 250,
      detail: `p95 ${p95.toFixed(1)} ms`,
    },
  ];
}

export async function idleSpare({ createExecutor, openContext }) {
  const rows = [];
  const kinds = [
    ['Python', PYTHON],
    ['JavaScript', JAVASCRIPT],
    ['Python with pandas', PANDAS, { preload: { python: ['pandas'] } }],
  ];
  for (const [name, tool, options] of kinds) {
    const executor = createExecutor(options);
    await executor.warm(await openContext('idle'), tool);
    await setTimeout(300);
    const all = listDescendants();
    const parents = all.filter(isParent);
    rows.push({
      figure: `memory of all that waits for a warm call (PSS): ${name}`,
      value: sumMemory(all, 'Pss'),
      unit: 'MB',
      detail: `the parent alone is ${sumMemory(parents, 'Rss').toFixed(0)} MB (RSS)`,
    });
    await executor.close();
  }
  return rows;
}

function isParent(folder) {
  const read = (name) => fs.readFileSync(`${folder}/${name}`, 'latin1');
  return read('cmdline').includes('/parent/main.py') && read('status').includes(`\nPPid:\t${process.pid}\n`);
}

function sumMemory(folders, field) {
  const read = (folder) =>
    new RegExp(`^${field}: +(\\d+)`, 'm').exec(fs.readFileSync(`${folder}/smaps_rollup`, 'latin1'));
  return folders.reduce((total, folder) => total + Number(read(folder)[1]), 0) / 1000;
}
