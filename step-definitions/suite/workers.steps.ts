import assert from 'node:assert/strict';
import { createHash, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { type DataTable, Given, Then, When } from '@cucumber/cucumber';
import { MockAdapter } from 'inline-tool-executor/suite/testing';
import { start } from '../cli/shell.js';
import { assertSays, show } from '../support/matching.js';
import { defineChoice } from '../support/parameters.js';
import { waitFor } from '../support/processes.js';
import { Subjects } from '../support/subjects.js';
import type { Scenario } from '../support/world.js';
import { Bench } from './bench.js';
import { RedisServers } from './redis-servers.js';

/** The scenario's workers, and the run that was last sent to them. */
class Fleet {
  readonly workers: ReturnType<typeof start>[] = [];
  sent!: { ending: Promise<void>; controller: AbortController };
}

type RedisAction = (servers: RedisServers) => Promise<unknown>;

defineChoice<RedisAction>('redisSetup', {
  server: (servers) => servers.start(),
  'server whose password is "right"': (servers) => servers.start('--requirepass', 'right'),
  'Cluster of one node': (servers) => servers.startCluster(1),
  'Cluster whose first node holds no key': (servers) => servers.startCluster(2),
  'URL at which nothing listens': (servers) => servers.choosePort(),
});

Given('a Redis {redisSetup}', async function (this: Scenario, setUp: RedisAction) {
  await setUp(this.of(RedisServers));
});

defineChoice<RedisAction>('redisFault', {
  'is killed': (servers) => servers.kill(),
  'restarts empty': (servers) => servers.kill().then(() => servers.launch()),
  // Junk follows, which a caller must pass over too.
  'delivers the first report a second time, as a failure': async (servers) => {
    const redis = await servers.connect();
    const [key] = await redis.keys('inline-tool:reports:*');
    const report = (await redis.lindex(key, 0)) ?? '';
    assertSays(report, '"pass"');
    await redis.rpush(key, report.replaceAll('"pass"', '"fail"'), 'not JSON');
  },
});

When('the Redis server {redisFault}', async function (this: Scenario, cause: RedisAction) {
  await cause(this.of(RedisServers));
});

// Each has an empty folder of its own.
Given('a worker started by {code}', async function (this: Scenario, line: string) {
  const cwd = fs.mkdtempSync(join(this.folder, 'worker-'));
  const worker = start(this, ['/bin/sh', '-c', `exec ${line}`], { cwd, isFed: false });
  let log = '';
  worker.all.on('data', (chunk) => (log += chunk));
  this.of(Fleet).workers.push(worker);
  await waitFor(() => log.includes('Ready') || worker.exitCode !== null, 60_000);
  assertSays(log, 'Ready for attempts');
});

When('worker {int} is ended by {word}', async function (this: Scenario, number: number, signal: NodeJS.Signals) {
  const worker = this.of(Fleet).workers[number - 1];
  worker.kill(signal);
  this.of(Subjects).set('worker', { output: (await worker).all });
});

When(/^I send the suite to the workers(?: with (\{.*\}))?$/, function (this: Scenario, given?: string) {
  const [controller, ownAdapter] = [new AbortController(), new MockAdapter()];
  const options = { redisUrl: this.names.redis, waitMs: 60_000, signal: controller.signal };
  const ending = this.of(Bench)
    .measure({ ...options, ...this.parse<object>(given ?? '{}') }, ownAdapter)
    .finally(() => assert.deepEqual(ownAdapter.tasks, [], "The caller's adapter was used."));
  const settled = ending.catch(() => undefined);
  this.of(Fleet).sent = { ending, controller };
  this.defer(() => (controller.abort(), settled));
});

When(/^I (try to )?(wait for|cancel) the sent run$/, function (this: Scenario, tries: string | null, action: string) {
  const { ending, controller } = this.of(Fleet).sent;
  if (action === 'cancel') controller.abort();
  return this.act(Boolean(tries), () => ending);
});

When('the sent run has connected', async function (this: Scenario) {
  const redis = await this.of(RedisServers).connect();
  const countClients = async () =>
    String(await redis.client('LIST'))
      .trim()
      .split('\n').length;
  await waitFor(async () => (await countClients()) > 1);
});

When('{int} attempt(s) is/are done and a worker is in the next', async function (this: Scenario, done: number) {
  const redis = await this.of(RedisServers).connect();
  const isBusy = async () => (await redis.llen('inline-tool:attempts:active')) > 0;
  await waitFor(async () => this.of(Bench).told.length >= done && (await isBusy()), 60_000);
});

Then(
  'at least {int} attempt(s) pass(es), and the rest are unknown because {text}',
  function (this: Scenario, least: number, words: string) {
    const [{ attempts }] = this.of(Bench).run.cases;
    const rest = attempts.filter(({ verdict }) => verdict !== 'pass');
    assert.ok(attempts.length - rest.length >= least && rest.length > 0, show(attempts));
    for (const { verdict, reason } of rest) {
      assert.equal(verdict, 'unknown', reason);
      assertSays(reason, words);
    }
  },
);

Then('the server keeps no job, and nothing else of the run but what expires', async function (this: Scenario) {
  const redis = await this.of(RedisServers).connect();
  const queueKeys = /^inline-tool:attempts:(meta|id|events|marker|stalled|stalled-check)$/;
  await waitFor(async () => {
    const keys = (await redis.keys('*')).filter((key) => !queueKeys.test(key));
    return !(await Promise.all(keys.map((key) => redis.pttl(key)))).includes(-1);
  });
});

/** What a job has that a caller's would not. */
interface Forgery {
  job?: object;
  testCase?: object;
  tool?: object;
  /** Of the skill's folder. */
  entries?: object[];
  /** What the server holds under the digest of those entries. */
  stored?: string;
  /** How many workers have died with the job. */
  stalls?: number;
}

Then('jobs that were written by hand end like this:', async function (this: Scenario, table: DataTable) {
  const redis = await this.of(RedisServers).connect();
  const queue = new (await import('bullmq')).Queue('attempts', { connection: redis, prefix: 'inline-tool' });
  this.defer(() => queue.close());
  const put = async (blob: string, stored = blob) => {
    const sha256 = createHash('sha256').update(blob).digest('hex');
    await redis.set(`inline-tool:blob:${sha256}`, stored);
    return sha256;
  };
  for (const { forgery, verdict, reason } of table.hashes()) {
    const { tool, job, testCase, entries = [], stored, stalls } = this.parse<Forgery>(forgery);
    const listing = entries.map((entry) => ({ type: 'file', mode: 0o644, size: 0, ...entry }));
    const files = await put(`${JSON.stringify(listing)}\n`, stored);
    const tools = [{ name: 't', code: 'pass', ...tool }];
    const skill = { name: 's', description: '', instructions: '', metadata: {}, sha256: '', tools, files };
    const cases = [{ id: 'c', tool: 't', timeoutMs: 60_000, expect: [{ type: 'exit_code', equals: 0 }], ...testCase }];
    const plan = await put(JSON.stringify({ skill, cases }));
    const runId = `forged-${randomUUID()}`;
    await redis.set(`inline-tool:lease:${runId}`, '');
    await queue.pause();
    await queue.add('attempt', { version: 1, runId, slot: 0, plan, caseIndex: 0, number: 1, ...job }, { jobId: runId });
    if (stalls) await redis.hset(`inline-tool:attempts:${runId}`, 'stc', stalls);
    await queue.resume();

    const [, report] = (await redis.blpop(`inline-tool:reports:${runId}`, 60)) ?? assert.fail(`No report: ${forgery}`);
    assert.equal(JSON.parse(report).attempt.verdict, verdict, `${forgery}\n${report}`);
    assertSays(report, reason);
  }
});
