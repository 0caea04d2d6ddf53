// Runs every feature on the backend that `auto` picks, then those tagged @every-backend on the other backends.
// With BACKEND set, it runs every feature on that backend, and no other. Arguments go to cucumber-js.
// With REQUIRE_PROGRAMS=1, a scenario that lacks a program fails and is not skipped.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { InlineToolExecutor } from 'inline-tool-executor';

const chosen = process.env.BACKEND;
const executor = new InlineToolExecutor({ isolation: chosen });
const { isolation, advice } = await executor.diagnose();
await executor.close();
if (!isolation) {
  console.error(`No ${chosen ?? 'sandbox'} backend works on this machine. ${advice.join(' ')}\n0 passed, 1 failed`);
  process.exit(1);
}

const totals = { passed: 0, failed: 0, skipped: 0 };
const reasons = new Map();
const folder = fs.mkdtempSync(join(tmpdir(), 'test-reports-'));
for (const backend of new Set([isolation, ...(chosen ? [] : ['bubblewrap', 'landlock', 'sandbox-runtime'])])) {
  console.log(`\n${backend === isolation ? 'The features' : 'The @every-backend features'} on ${backend}`);
  const report = join(folder, `${backend}.json`);
  const args = [
    ...['--parallel', String(Math.min(availableParallelism(), 4)), '--format', `json:${report}`],
    ...(backend === isolation ? [] : ['--tags', '@every-backend']),
    ...process.argv.slice(2),
  ];
  const env = { ...process.env, BACKEND: backend, NODE_NO_WARNINGS: '1' };
  const { status } = spawnSync(process.execPath, ['node_modules/.bin/cucumber-js', ...args], { stdio: 'inherit', env });
  const before = totals.failed;
  for (const feature of JSON.parse((fs.existsSync(report) && fs.readFileSync(report, 'utf8')) || '[]'))
    feature.elements.forEach(count);
  if (status !== 0 && totals.failed === before) totals.failed++;
}
fs.rmSync(folder, { recursive: true });

console.log();
for (const [reason, number] of reasons) console.log(`Skipped ${number}: ${reason}`);
console.log(`${totals.passed} passed, ${totals.failed} failed`);
process.exitCode = totals.failed > 0 || totals.passed === 0 ? 1 : 0;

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
