// Usage: node bench/harness.js [--backend NAME] [--rounds N]
// Prints how long after its deadline a turn resolves, whatever holds it up, and what a turn adds to a call.
// The model is a scripted server on loopback, reached through a real provider package.
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { cpus, release, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { InlineToolExecutor, SkillContext } from 'inline-tool-executor';
import { runTurn } from 'inline-tool-executor/harness';
import { z } from 'zod';

const TARGET_MS = 250;
const { values } = parseArgs({
  options: {
    backend: { type: 'string', multiple: true, default: ['bubblewrap', 'landlock'] },
    rounds: { type: 'string', default: '10' },
  },
});
const rounds = Number(values.rounds);

const never = () => new Promise(() => {});
const andSleep = (code) => ({ name: 'work', code: `import os, time\n${code}\ntime.sleep(60)` });
const reader = { name: 'work', code: 'while True: pass', capabilities: { writes: false } };

// `replies`: a number of calls to `work`, or what the server does in place of answering. Then comes an answer.
const CASES = {
  'the model never replies': { replies: ['stall'] },
  'the server asks for a 50 s pause (429)': { replies: ['pause'] },
  'a tool sleeps': { tools: [andSleep('')] },
  'six tools spin side by side': { tools: [reader], replies: [6] },
  'a tool has forked 30 children': { tools: [andSleep('for _ in range(30):\n  if not os.fork(): break')] },
  'a tool floods its output': { tools: [{ name: 'work', code: 'while True: print("x" * 65536)' }] },
  'a tool has written 5,000 files': { tools: [andSleep('for n in range(5000): open(str(n), "w").write("x")')] },
  'a tool has written 200 MiB': { tools: [andSleep('open("big", "wb").write(bytes(200 << 20))')] },
  'a host tool ignores its signal': { hostTools: { work: { inputSchema: z.object({}), execute: never } } },
  'confirmWrite never answers': { tools: [{ name: 'work', code: 'open("a", "w")' }], confirmWrite: never },
  'a tool sleeps, and the closing hooks hang': { tools: [andSleep('')], hooks: { remember: never, judge: never } },
};

let script = [];
const server = http.createServer((request, response) => {
  request.resume();
  const reply = script.shift() ?? 0;
  if (reply === 'stall') return;
  if (reply === 'pause') return void response.writeHead(429, { 'retry-after': '50' }).end('{}');
  const calls = Array.from({ length: reply }, (_, n) => ({
    id: `call_${n}`,
    function: { name: 'work', arguments: JSON.stringify({ n }) },
  }));
  const message = { content: reply ? null : 'Done.', tool_calls: calls };
  response.end(JSON.stringify({ choices: [{ message, finish_reason: reply ? 'tool_calls' : 'stop' }] }));
});
await once(server.listen(0, '127.0.0.1'), 'listening');
const model = createOpenAICompatible({ name: 'bench', baseURL: `http://127.0.0.1:${server.address().port}` })('bench');

const folder = fs.mkdtempSync(join(tmpdir(), 'bench-'));
console.log(`${cpus().length} × ${cpus()[0].model}, Linux ${release()}, Node ${process.version}, ${rounds} rounds`);
try {
  for (const isolation of values.backend) await measureBackend(isolation);
} finally {
  server.closeAllConnections();
  server.close();
  fs.rmSync(folder, { recursive: true, force: true });
}

async function measureBackend(isolation) {
  const executor = new InlineToolExecutor({ isolation });
  try {
    const { advice, isolation: found } = await executor.diagnose();
    if (!found) return console.log(`\n${isolation} does not work here. ${advice.join(' ')}`);
    console.log(`\n| ${isolation}: ms past a 1 s deadline | median | worst | within ${TARGET_MS} ms |`);
    console.log('| --- | --- | --- | --- |');
    for (const [name, options] of Object.entries(CASES)) {
      const times = await repeat(rounds, async (context) => {
        const ms = await timeTurn({ executor, context, budget: { timeoutMs: 1000 }, ...options }, 'deadline');
        return ms - 1000;
      });
      console.log(
        `| ${name} | ${spell(times, 0.5)} | ${spell(times, 1)} | ${times.at(-1) <= TARGET_MS ? 'yes' : 'NO'} |`,
      );
    }

    const tool = { name: 'work', code: 'return 1' };
    const whenWarm = (time) => repeat(4 * rounds, (context) => executor.warm(context, tool).then(() => time(context)));
    const bare = await whenWarm(async (context) => (await executor.execute(tool, context)).durationMs);
    const whole = await whenWarm((context) => timeTurn({ executor, context, tools: [tool] }, 'answered'));
    console.log(
      `\nMedians: a warm call, ${spell(bare, 0.5)} ms; a turn of two requests around it, ${spell(whole, 0.5)} ms.`,
    );
  } finally {
    await executor.close();
  }
}

/** Each round has a context of its own, whose close() waits for what the round left to be cleared away. */
async function repeat(count, measure) {
  const times = [];
  for (let round = 0; round < count; round++) {
    const sandboxDir = join(folder, 'sandbox');
    const context = await SkillContext.open({ sandboxDir, stateDir: join(folder, 'state'), writable: true });
    times.push(await measure(context).finally(() => context.close()));
    if (fs.readdirSync(sandboxDir).length > 0) throw new Error('A turn that was cut off changed the directory.');
  }
  return times.sort((a, b) => a - b);
}

async function timeTurn({ replies = [1], ...options }, expected) {
  script = [...replies];
  const start = performance.now();
  const { stopReason, outcomes } = await runTurn({ model, message: 'Go.', tools: [], ...options });
  const ms = performance.now() - start;
  if (stopReason !== expected || outcomes.some(({ kind }) => kind === 'failure')) {
    throw new Error(`The turn stopped as "${stopReason}": ${JSON.stringify(outcomes).slice(0, 500)}`);
  }
  return ms;
}

function spell(sorted, share) {
  return sorted[Math.ceil(share * sorted.length) - 1].toFixed(0);
}
