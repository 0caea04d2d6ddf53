// Usage: npm run bench -- [--backend NAME] [--rounds N] [--chart FILE] [FIGURE…]
// Prints a Markdown table for each kernel backend. docs/performance.md gives the method.
import fs from 'node:fs';
import { cpus, release, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { InlineToolExecutor, SkillContext } from 'inline-tool-executor';
import { drawChart } from './chart.js';
import * as calls from './figures/calls.js';
import * as files from './figures/files.js';
import * as hostFunctions from './figures/host-functions.js';
import * as reach from './figures/reach.js';
import * as service from './figures/service.js';
import * as sessions from './figures/sessions.js';
import * as strain from './figures/strain.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    backend: { type: 'string', multiple: true, default: ['namespaces', 'bubblewrap', 'landlock'] },
    rounds: { type: 'string', default: '40' },
    python: { type: 'string', default: '/usr/bin/python3' },
    chart: { type: 'string' },
  },
});
const figures = { ...calls, ...hostFunctions, ...service, ...files, ...strain, ...sessions, ...reach };
const unknown = positionals.find((name) => !figures[name]);
if (unknown) throw new Error(`No figure is named "${unknown}". There are: ${Object.keys(figures).join(', ')}.`);

const folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'bench-')));
const latencies = {};
console.log(`${cpus().length} × ${cpus()[0].model}, Linux ${release()}, Node ${process.version}, ${values.python}`);
try {
  for (const isolation of values.backend) {
    console.log(`\n| ${isolation} | result | target | median (p95) |\n| --- | --- | --- | --- |`);
    for (const name of positionals.length > 0 ? positionals : Object.keys(figures)) {
      for (const row of await measure(figures[name], isolation)) {
        console.log(spellRow(row));
        if (row.times) latencies[isolation] = { ...row.times, ...latencies[isolation] };
      }
    }
  }
} finally {
  fs.rmSync(folder, { recursive: true, force: true });
}
if (values.chart) fs.writeFileSync(values.chart, drawChart('One call of print("hi")', listBars()));

async function measure(figure, isolation) {
  const opened = [];
  const keep = (resource) => (opened.unshift(resource), resource);
  const { python } = values;
  try {
    return await figure({
      isolation,
      python,
      folder,
      rounds: Number(values.rounds),
      createExecutor: (options) => keep(new InlineToolExecutor({ isolation, interpreters: { python }, ...options })),
      openContext: async (name, options) =>
        keep(
          await SkillContext.open({
            sandboxDir: join(folder, name),
            stateDir: join(folder, 'state'),
            writable: true,
            ...options,
          }),
        ),
    });
  } finally {
    for (const resource of opened) await resource.close();
  }
}

function spellRow({ figure, value, unit, most, least, detail }) {
  const target = most !== undefined ? `at most ${most}` : least !== undefined ? `at least ${least}` : '';
  const verdict = value > most || value < least ? ', **missed**' : '';
  return `| ${figure} | ${unit === undefined ? value.toFixed(2) : `${value.toFixed(0)} ${unit}`.trim()} | ${target}${verdict} | ${detail} |`;
}

function listBars() {
  const [first] = Object.values(latencies);
  const ours = (kind, label) =>
    Object.entries(latencies).map(([name, times]) => ({
      label: `${label}, ${name}`,
      isOurs: true,
      ...times[kind],
    }));
  return [
    ...ours('warm', 'warm call'),
    ...ours('fresh', 'new context'),
    { label: 'execa, no sandbox', ...first.bare },
    { label: '@anthropic-ai/sandbox-runtime', ...first.peer },
  ];
}
