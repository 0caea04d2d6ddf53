import assert from 'node:assert/strict';
import fs from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import { dirname, join } from 'node:path';
import { Given, Then, When } from '@cucumber/cucumber';
import fc from 'fast-check';
import type { ContextOptions } from 'inline-tool-executor';
import { isPublicAddress } from '../../dist/network/addresses.js';
import { SecretSwap } from '../../dist/network/secrets.js';
import { HostSetup } from '../core/host-setup.js';
import { assertLike, show } from '../support/matching.js';
import { waitFor } from '../support/processes.js';
import { appliesIf, diagnose, needsProgram, succeeds } from '../support/requirements.js';
import { BACKEND, type Scenario } from '../support/world.js';
import { Web } from './web.js';

appliesIf('@needs-allow-lists', 'only namespaces, bubblewrap and landlock have allow-lists', async () =>
  ['namespaces', 'bubblewrap', 'landlock'].includes((await diagnose()).isolation!),
);
needsProgram('@needs-clients', 'curl, git, and pip, requests and httpx for /usr/bin/python3', () =>
  [
    ['curl', '-V'],
    ['git', '-v'],
    ['/usr/bin/python3', '-c', 'import httpx, pip, requests'],
  ].every(([file, ...args]) => succeeds(file, ...args)),
);

const TRUST = ['SSL_CERT_FILE', 'REQUESTS_CA_BUNDLE', 'GIT_SSL_CAINFO', 'NODE_EXTRA_CA_CERTS'];

class Upstream {
  seen: string[] = [];
}

Given('web servers on loopback', function (this: Scenario) {
  return this.of(Web).start();
});

Given('lookups give {data}', function (this: Scenario, answers) {
  this.of(Web).answers = answers;
});

/** Names lead to the servers, whose certificates its tools trust. */
Given('a context that allows {data}', function (this: Scenario, allow) {
  return open(this, { network: { allow } });
});

Given('a context that is granted {fields}', function (this: Scenario, options) {
  return open(this, options);
});

When('I try to open a context that is granted {fields}', function (this: Scenario, options) {
  return this.attempt(() => open(this, options));
});

// Node reads its list of authorities only as it starts.
When(
  /^a host that trusts the servers executes the inline tool( twice in a session| in a draft)?$/,
  async function (this: Scenario, where) {
    this.of(HostSetup).traits.push({ env: { NODE_EXTRA_CA_CERTS: this.names.ca } });
    const place = {
      ' twice in a session': 'await executor.openSession(context)',
      ' in a draft': 'await context.draft()',
    };
    const { stdout, stderr } = await this.of(HostSetup).start(`
      const [tool, options] = ${JSON.stringify([this.tool, this.contextOptions])};
      if (options.network.allow) options.network.lookup = async () => ['127.0.0.1'];
      const executor = new InlineToolExecutor(${JSON.stringify({ isolation: BACKEND, ...this.executorOptions })});
      const context = await SkillContext.open({ sandboxDir, ...options });
      const place = ${place[where as keyof typeof place] ?? 'context'};
      if (${where === ' twice in a session'}) await executor.execute(tool, place);
      console.log(JSON.stringify(await executor.execute(tool, place)));`);
    assert.ok(stdout, stderr);
    this.results.push(JSON.parse(stdout));
  },
);

Given(
  'a server at the port \\{greeter} that speaks first, and answers once it is sent all',
  async function (this: Scenario) {
    const server = net.createServer({ allowHalfOpen: true }, (socket) => {
      let bytes = 0;
      socket.write('ready');
      socket.on('data', (chunk) => (bytes += chunk.length)).on('end', () => socket.end(String(bytes)));
    });
    this.names.greeter = await this.of(Web).listen(server);
  },
);

Given('a server at the port \\{silent} that never speaks or closes', async function (this: Scenario) {
  this.names.silent = await this.of(Web).listen(net.createServer({ allowHalfOpen: true }));
});

Given('the host has a proxy of its own, with a password', async function (this: Scenario) {
  const { seen } = this.of(Upstream);
  const note = ({ method, url, headers }: http.IncomingMessage) =>
    seen.push(`${method} ${url} ${atob(headers['proxy-authorization']?.slice('Basic '.length) ?? '')}`);
  const server = http.createServer((request, response) => (note(request), response.end('from the proxy')));
  server.on('connect', (request, client) => {
    note(request);
    const onward = net.connect(Number(request.url!.split(':')[1]), '127.0.0.1').on('error', () => {});
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    client.on('close', () => onward.destroy());
    client.pipe(onward).pipe(client);
  });
  const url = `http://me:p%40ss@127.0.0.1:${await this.of(Web).listen(server)}`;
  for (const name of ['https_proxy', 'http_proxy']) this.setVariable(name, url);
  this.setVariable('no_proxy', 'near.test');
});

Given('host.intrude\\(port) asks that port of its own loopback for {text}', function (this: Scenario, path) {
  const intrude = (port: number) =>
    new Promise((resolve) => {
      const request = http.get({ host: '127.0.0.1', port, path, agent: false }, (got) =>
        resolve(got.resume().statusCode),
      );
      request.on('error', () => resolve(null));
    });
  this.call.functions = { intrude };
});

Then("the host's proxy was asked for {data}", function (this: Scenario, expected) {
  assert.deepEqual(this.of(Upstream).seen, expected, show(this.results));
});

Then('the servers got {int} request(s)', function (this: Scenario, count) {
  assert.equal(this.of(Web).requests.length, count, show([this.of(Web).requests, this.results]));
});

Then("the servers' last request has {fields}", function (this: Scenario, fields) {
  assertLike(this.of(Web).requests.at(-1), fields);
});

Then('the names that were looked up are {data}', function (this: Scenario, names) {
  assert.deepEqual(this.of(Web).lookups, names);
});

Then('the servers have {int} open connection(s)', async function (this: Scenario, count) {
  await waitFor(() => this.of(Web).sockets.size === count, 10_000);
});

Then('{text} is in no result, and in no file of the sandbox or the state folder', function (this: Scenario, text) {
  assert.ok(!JSON.stringify(this.results).includes(text), show(this.results));
  const files = [this.sandboxDir, this.names.state].flatMap((folder) =>
    (fs.readdirSync(folder, { recursive: true }) as string[]).map((name) => join(folder, name)),
  );
  const regular = files.filter((file) => fs.lstatSync(file).isFile());
  assert.ok(
    regular.some((file) => file.endsWith('.pem')),
    "The host's files are gone, so none was searched.",
  );
  assert.deepEqual(
    regular.filter((file) => fs.readFileSync(file, 'latin1').includes(text)),
    [],
  );
});

Then(/^(each|none) of these addresses is public:$/, function (which, text: string) {
  const addresses = text.split(/\s+/);
  assert.deepEqual(addresses.filter(isPublicAddress), which === 'each' ? addresses : []);
});

Then(/^the value "(.*)" is hidden in "([^]*)"$/, function (value, echo) {
  const secrets = [{ value, standIn: 'hidden', hosts: [] }];
  assert.match(new SecretSwap([], secrets).hide(`«${echo}»`), /^«(hidden|aGlkZGVu)»$/);
});

Then('any value is hidden in any stream, wherever that is cut', async function () {
  const value = fc.stringMatching(/^[ -~]{8,24}$/);
  const property = fc.asyncProperty(
    value,
    fc.array(fc.oneof(fc.nat(9), fc.nat(600)), { minLength: 1 }),
    fc.integer({ min: 1, max: 200 }),
    async (text, sizes, gap) => {
      const secrets = [text, `${text}-longer`].map((each, index) => ({
        value: each,
        standIn: `«${index}»`,
        hosts: [],
      }));
      const stream = new SecretSwap(secrets, secrets).hideInStream();
      const whole = Buffer.from(
        ['', text, encodeURIComponent(text), `${text}-longer`, ''].join('\xff'.repeat(gap)),
        'latin1',
      );
      for (let [at, count] = [0, 0]; at < whole.length; count++)
        stream.write(whole.subarray(at, (at += 1 + sizes[count % sizes.length])));
      assert.equal(
        Buffer.concat(await stream.end().toArray()).toString('latin1'),
        ['', '«0»', '«0»', '«1»', ''].join('\xff'.repeat(gap)),
      );
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

async function open(scenario: Scenario, { network, ...options }: ContextOptions) {
  const web = scenario.of(Web);
  await web.start();
  const { ca } = scenario.names;
  const env = Object.fromEntries(TRUST.map((name) => [name, ca]));
  const granted = typeof network === 'object' ? { lookup: web.lookup, ...network } : network;
  await scenario.open({ env, readPaths: [dirname(ca)], network: granted, ...options });
}
