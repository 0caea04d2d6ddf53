import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { join } from 'node:path';
import { type DataTable, Given, Then, When } from '@cucumber/cucumber';
import { execa } from 'execa';
import { MockAdapter } from 'inline-tool-executor/suite/testing';
import { waitFor } from '../support/processes.js';
import { needsProgram, succeeds } from '../support/requirements.js';
import type { Scenario } from '../support/world.js';
import { assertSays, measure, show, splitWords, startCommand, stateOf } from './state.js';

needsProgram('@needs-redis', 'redis-server', () => succeeds('redis-server', '--version'));

async function listen(scenario: Scenario) {
  const sockets: net.Socket[] = [];
  const server = net.createServer((socket) => sockets.push(socket.on('error', () => undefined)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => (sockets.forEach((socket) => socket.destroy()), new Promise((done) => server.close(done)));
  scenario.defer(close);
  return { port: String((server.address() as net.AddressInfo).port), close };
}

async function choosePort(scenario: Scenario) {
  const { port, close } = await listen(scenario);
  await close();
  Object.assign(scenario.names, { redisPort: port, redis: `redis://127.0.0.1:${port}` });
}

async function startRedis(scenario: Scenario, ...more: string[]) {
  const args = ['--port', scenario.names.redisPort, '--bind', '127.0.0.1', '--save', '', '--dir', scenario.folder];
  const server = (stateOf(scenario).server = execa('redis-server', [...args, ...more], { reject: false }));
  scenario.defer(() => (server.kill('SIGKILL'), server));
  let log = '';
  server.stdout.on('data', (chunk) => (log += chunk));
  await waitFor(() => /ready to accept/i.test(log));
}

/** The scenario's own connection to its server. */
async function connect(scenario: Scenario) {
  const state = stateOf(scenario);
  if (!state.redis) {
    state.redis = new (await import('ioredis')).Redis(scenario.names.redis).on('error', () => undefined);
    scenario.defer(() => state.redis.disconnect());
  }
  return state.redis;
}

Given('a listener for tools on a loopback port', async function (this: Scenario) {
  this.names.listener = (await listen(this)).port;
});

Given('a Redis URL at which nothing listens', function (this: Scenario) {
  return choosePort(this);
});

Given(/^a Redis server(?: whose password is "(.*)")?$/, async function (this: Scenario, password) {
  await choosePort(this);
  await startRedis(this, ...(password ? ['--requirepass', password] : []));
});

Given(/^a Redis Cluster (of one node|whose first node holds no key)$/, async function (this: Scenario, shape) {
  const { Redis } = await import('ioredis');
  const startNode = async () => {
    await choosePort(this);
    const { redisPort: port, redis: url } = this.names;
    const bus = await listen(this);
    await bus.close();
    await startRedis(
      this,
      '--cluster-enabled',
      'yes',
      '--cluster-config-file',
      `${port}.conf`,
      '--cluster-port',
      bus.port,
    );
    const redis = new Redis(url).on('error', () => undefined);
    this.defer(() => redis.disconnect());
    return { redis, port, busPort: bus.port };
  };
  const nodes = [await startNode()];
  const [owner] = nodes;
  await owner.redis.call('CLUSTER', 'ADDSLOTSRANGE', 0, 16383);
  if (shape !== 'of one node') nodes.push(await startNode());
  await nodes[1]?.redis.call('CLUSTER', 'MEET', '127.0.0.1', owner.port, owner.busPort);
  for (const { redis } of nodes) await waitFor(async () => (await redis.cluster('INFO')).includes('state:ok'), 30_000);
});

When(/^the Redis server (is killed|restarts empty)$/, async function (this: Scenario, what) {
  stateOf(this).server.kill('SIGKILL');
  await stateOf(this).server;
  if (what === 'restarts empty') await startRedis(this);
});

Given(/^a suite worker(?: with `(.*)`)?$/, async function (this: Scenario, line) {
  const cwd = fs.mkdtempSync(join(this.folder, 'worker-'));
  const words = ['worker', '--redis', this.names.redis, ...(line ? splitWords(this, line) : [])];
  const worker = startCommand(this, words, { cwd });
  Object.assign(worker, { log: '' }).all.on('data', (chunk: Buffer) => (worker.log += chunk));
  (stateOf(this).workers ??= []).push(worker);
  await waitFor(() => worker.log.includes('Ready') || worker.exitCode !== null, 60_000);
  assertSays(worker.log, 'Ready for attempts');
});

When(/^I send the suite to the workers(?: with (\{.*\}))?$/, function (this: Scenario, given) {
  const state = Object.assign(stateOf(this), { controller: new AbortController(), ownAdapter: new MockAdapter() });
  const options = { redisUrl: this.names.redis, waitMs: 60_000, signal: state.controller.signal };
  state.sent = measure(this, state.ownAdapter, { ...options, ...this.parse(given ?? '{}') }).then(
    () => (this.thrown = undefined),
    (error) => (this.thrown = error),
  );
  this.defer(() => (state.controller.abort(), state.sent));
});

When(/^the sent run (ends|is cancelled)$/, async function (this: Scenario, what) {
  if (what === 'is cancelled') stateOf(this).controller.abort();
  await stateOf(this).sent;
  assert.deepEqual(stateOf(this).ownAdapter.tasks, []);
});

When("the caller's skill and fixtures are deleted once it has connected", async function (this: Scenario) {
  const redis = await connect(this);
  await waitFor(async () => (await redis.client('LIST')).trim().split('\n').length > 1);
  fs.rmSync(this.sandboxDir, { recursive: true });
});

When('{int} attempt(s) is/are done and a worker is in the next', async function (this: Scenario, done) {
  const redis = await connect(this);
  const isBusy = async () => (await redis.llen('inline-tool:attempts:active')) > 0;
  await waitFor(async () => stateOf(this).progress.length >= done && (await isBusy()), 60_000);
});

When(/^the first suite worker gets (SIG\w+)$/, async function (this: Scenario, signal) {
  const [worker] = stateOf(this).workers;
  worker.kill(signal);
  stateOf(this).command = await worker;
});

When('the first report comes a second time, as a failure', async function (this: Scenario) {
  const redis = await connect(this);
  const [key] = await redis.keys('inline-tool:reports:*');
  await redis.rpush(key, (await redis.lindex(key, 0)).replaceAll('"pass"', '"fail"'), 'not JSON');
});

Then('each suite worker has done some of the attempts', async function (this: Scenario) {
  for (const worker of stateOf(this).workers) await waitFor(() => /attempt \d+: /.test(worker.log), 10_000);
});

Then('the two records differ only in their ids and times', function (this: Scenario) {
  assert.ifError(this.thrown);
  const [local, remote] = stateOf(this).runs.map((run) =>
    JSON.parse(JSON.stringify({ ...run, id: '', startedAt: '' }, (key, value) => (key === 'durationMs' ? 0 : value))),
  );
  assert.deepEqual(remote, local);
});

Then('the server keeps no job, and nothing else of the run but what expires', async function (this: Scenario) {
  const redis = await connect(this);
  const queueKeys = /^inline-tool:attempts:(meta|id|events|marker|stalled|stalled-check)$/;
  const findLasting = async () => {
    const keys = (await redis.keys('*')).filter((key: string) => !queueKeys.test(key));
    return (await Promise.all(keys.map((key: string) => redis.pttl(key)))).includes(-1);
  };
  await waitFor(async () => !(await findLasting()));
});

Then('{int} attempts pass, and the rest are unknown because {string}', function (this: Scenario, least, words) {
  assert.ifError(this.thrown);
  const { attempts } = stateOf(this).run.cases[0];
  const rest = attempts.filter(({ verdict }) => verdict !== 'pass');
  assert.ok(attempts.length - rest.length >= least && rest.length > 0, show(attempts));
  for (const { verdict, reason } of rest) assertSays(`${verdict}: ${reason}`, `unknown: …${words}`);
});

Then('jobs that were written by hand end like this:', async function (this: Scenario, table: DataTable) {
  const redis = await connect(this);
  const queue = new (await import('bullmq')).Queue('attempts', { connection: redis, prefix: 'inline-tool' });
  const put = async (blob: string, stored = blob) => {
    const sha256 = createHash('sha256').update(blob).digest('hex');
    await redis.set(`inline-tool:blob:${sha256}`, stored);
    return sha256;
  };
  for (const [index, { forgery, verdict, reason }] of table.hashes().entries()) {
    const { tool, job, testCase, entries = [], stored, stalls } = this.parse(forgery);
    const listing = entries.map((entry: object) => ({ type: 'file', mode: 0o644, size: 0, ...entry }));
    const files = await put(`${JSON.stringify(listing)}\n`, stored);
    const tools = [{ name: 't', code: 'pass', ...tool }];
    const skill = { name: 's', description: '', instructions: '', metadata: {}, sha256: '', tools, files };
    const cases = [{ id: 'c', tool: 't', timeoutMs: 60_000, expect: [{ type: 'exit_code', equals: 0 }], ...testCase }];
    const plan = await put(JSON.stringify({ skill, cases }));
    const runId = `forged-${stateOf(this).workers.length}-${index}`;
    await redis.set(`inline-tool:lease:${runId}`, '');
    await queue.pause();
    await queue.add('attempt', { version: 1, runId, slot: 0, plan, caseIndex: 0, number: 1, ...job }, { jobId: runId });
    if (stalls) await redis.hset(`inline-tool:attempts:${runId}`, 'stc', stalls);
    await queue.resume();

    const [, report] = await redis.blpop(`inline-tool:reports:${runId}`, 60);
    assert.equal(JSON.parse(report).attempt.verdict, verdict, `${forgery}\n${report}`);
    assertSays(report, reason);
  }
  await queue.close();
});
