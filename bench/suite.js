// The suite runner's three ratios, each against a peer in the same run. Needs a build; the third needs redis-server.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { InlineToolExecutor, SkillContext } from 'inline-tool-executor';
import { inlineAdapter, loadSuite, runSuite } from 'inline-tool-executor/suite';

const COMMAND = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
const ROUNDS = 5;
const folder = fs.mkdtempSync(join(tmpdir(), 'suite-bench-'));
const children = [];
const executor = new InlineToolExecutor();
const adapter = inlineAdapter(executor);

try {
  const quick = await writeSuite('quick', 'open("words.txt", "w").write("one two")\nreturn 2');
  const measure = (suite, options) => async () => {
    const run = await runSuite(suite, adapter, options);
    if (run.verdict !== 'pass') throw new Error(JSON.stringify(run.cases[0].attempts.at(-1)));
  };
  const inTurn = (repeats) => measure(quick, { repeats, concurrency: 1 });

  await inTurn(5)();
  await compare('40 attempts / the same calls by hand', 'at most', 1.25, inTurn(40), () => callByHand(quick, 40));
  await compare('100 attempts / 10 attempts', 'at most', 12, inTurn(100), inTurn(10));

  const sleepy = await writeSuite(
    'sleepy',
    'import time\ntime.sleep(1)\nopen("words.txt", "w").write("one")\nreturn 2',
  );
  const server = await startRedis();
  const pools = [`${server}/1`, `${server}/2`];
  await Promise.all([pools[0], pools[1], pools[1]].map(startWorker));
  const [onOne, onTwo] = pools.map((redisUrl) => measure(sleepy, { repeats: 6, redisUrl }));
  await compare('6 tools that sleep 1 s, on one worker / on two', 'at least', 1.7, onOne, onTwo);
} finally {
  for (const { child, closed } of children.reverse()) await (child.kill(), closed);
  await executor.close();
  fs.rmSync(folder, { recursive: true });
}

/** The two sides take turns, so that a change in the machine's load falls on both. */
async function compare(title, relation, target, subject, peer) {
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) rounds.push([await time(subject), await time(peer)]);
  rounds.sort((left, right) => left[0] / left[1] - right[0] / right[1]);
  const [subjectMs, peerMs] = rounds[ROUNDS >> 1];
  const ratio = subjectMs / peerMs;
  const isMet = relation === 'at most' ? ratio <= target : ratio >= target;
  const times = `${Math.round(subjectMs)} ms / ${Math.round(peerMs)} ms, median of ${ROUNDS}`;
  console.log(`${title}: ${ratio.toFixed(2)} (${times}; target ${relation} ${target}: ${isMet ? 'met' : 'MISSED'})`);
  if (!isMet) process.exitCode = 1;
}

async function time(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** What an attempt cannot do without: a directory of its own, and so a cold call. */
async function callByHand({ skill }, count) {
  for (let call = 0; call < count; call++) {
    const context = await SkillContext.open({ writable: true, keepHistory: 0, readPaths: [skill.root] });
    const result = await executor.execute(skill.tools[0], context).finally(() => context.close());
    if (!result.success) throw new Error(result.error.message);
  }
}

function writeSuite(name, code) {
  const expect = [
    { type: 'value', equals: 2 },
    { type: 'file_content_matches', path: 'words.txt', pattern: '^one' },
    { type: 'side_effect', writes_only: ['words.txt'] },
  ];
  const skill = { name, description: 'For measuring', inline_tools: [{ name, code }] };
  fs.mkdirSync(join(folder, name));
  fs.writeFileSync(join(folder, name, 'skill.json'), JSON.stringify(skill));
  const file = join(folder, `${name}.json`);
  fs.writeFileSync(file, JSON.stringify({ skill: `${name}/skill.json`, cases: [{ id: name, tool: name, expect }] }));
  return loadSuite(file);
}

async function startRedis() {
  const probe = net.createServer();
  await once(probe.listen(0, '127.0.0.1'), 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  await start('redis-server', ['--port', String(port), '--bind', '127.0.0.1', '--save', '']);
  return `redis://127.0.0.1:${port}`;
}

function startWorker(url) {
  return start(process.execPath, [COMMAND, 'worker', '--redis', url, '--concurrency', '1']);
}

/** The server and the workers both say "Ready" when they are. */
function start(program, args) {
  const child = spawn(program, args, { cwd: folder, stdio: ['ignore', 'pipe', 'pipe'] });
  children.push({ child, closed: new Promise((resolve) => child.on('close', resolve)) });
  return new Promise((resolve, reject) => {
    let said = '';
    const listen = (chunk) => (said += chunk).includes('Ready') && resolve();
    for (const stream of [child.stdout, child.stderr]) stream.on('data', listen);
    child.on('error', reject).on('close', () => reject(new Error(`${program} ended: ${said}`)));
  });
}
