// Runs the features that are not tagged @slow, on the backend that `auto` picks or that BACKEND names.
// With --all it leaves none out, and unless BACKEND is set, runs those tagged @every-backend on the other backends too.
// Other arguments go to cucumber-js, and a feature that is named runs whole.
// With REQUIRE_PROGRAMS=1, a scenario that lacks a program fails and is not skipped.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadConfiguration, loadSources } from '@cucumber/cucumber/api';
import { InlineToolExecutor } from 'inline-tool-executor';

const BACKENDS = ['namespaces', 'bubblewrap', 'landlock', 'sandbox-runtime'];

const chosen = process.env.BACKEND;
const isAll = process.argv.includes('--all');
const given = process.argv.slice(2).filter((word) => word !== '--all');

const isQuick = !isAll && !given.some((word) => /\.feature(:\d+)*$/.test(word));

const { isolation, advice } = await diagnose(chosen);
if (!isolation) {
  console.error(`No ${chosen ?? 'sandbox'} backend works on this machine. ${advice.join(' ')}\n0 passed, 1 failed`);
  process.exit(1);
}

const totals = { passed: 0, failed: 0, skipped: 0 };
const reasons = new Map();
const others = BACKENDS.filter((backend) => backend !== isolation);
run(`The features on ${isolation}`, isolation, isQuick ? ['--tags', 'not @slow'] : []);
for (const backend of isAll && !chosen ? others : [])
  run(`The @every-backend features on ${backend}`, backend, ['--tags', chooseTags(backend)]);

console.log();
for (const [reason, number] of reasons) console.log(`Skipped ${number}: ${reason}`);
if (!isAll) {
  const slow = isQuick ? `${await countSlow()} scenarios tagged @slow, and ` : '';
  console.log(`Left out: ${slow}the backends ${others.join(' and ')}. "npm run test:all" runs them too.`);
}
console.log(`${totals.passed} passed, ${totals.failed} failed`);
process.exitCode = totals.failed > 0 || totals.passed === 0 ? 1 : 0;

/** On Linux sandbox-runtime is bubblewrap with other mounts, so of the slow scenarios it repeats only the guards. */
function chooseTags(backend) {
  return backend === 'sandbox-runtime' ? '@every-backend and (@guard or not @slow)' : '@every-backend';
}

function diagnose(name) {
  const executor = new InlineToolExecutor({ isolation: name });
  return executor.diagnose().finally(() => executor.close());
}

function run(title, backend, filter) {
  console.log(`\n${title}`);
  const folder = fs.mkdtempSync(join(tmpdir(), 'test-report-'));
  const report = join(folder, 'report.json');
  const parallel = String(Math.min(availableParallelism(), 4));
  const args = ['--parallel', parallel, '--format', `json:${report}`, ...filter, ...given];
  const env = { ...process.env, BACKEND: backend, NODE_NO_WARNINGS: '1' };
  const { status } = spawnSync(process.execPath, ['node_modules/.bin/cucumber-js', ...args], { stdio: 'inherit', env });
  const before = totals.failed;
  for (const feature of JSON.parse((fs.existsSync(report) && fs.readFileSync(report, 'utf8')) || '[]'))
    feature.elements.forEach(count);
  if (status !== 0 && totals.failed === before) totals.failed++;
  fs.rmSync(folder, { recursive: true });
}

function count({ steps }) {
  const statuses = steps.map(({ result }) => result.status);
  const outcome = statuses.some((each) => !['passed', 'skipped'].includes(each))
    ? 'failed'
    : statuses.includes('skipped')
      ? 'skipped'
      : 'passed';
  totals[outcome]++;
  if (outcome !== 'skipped') return;
  const note = steps.flatMap(({ embeddings = [] }) => embeddings).at(0);
  const reason = note ? Buffer.from(note.data, 'base64').toString() : 'no reason was given';
  reasons.set(reason, (reasons.get(reason) ?? 0) + 1);
}

async function countSlow() {
  const { runConfiguration } = await loadConfiguration({ provided: ['--tags', '@slow', ...given] });
  return (await loadSources(runConfiguration.sources)).plan.length;
}
