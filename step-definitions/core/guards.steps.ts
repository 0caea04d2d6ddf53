// A guard's scenario ends by showing that the same code gets through where there is no guard.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import dgram from 'node:dgram';
import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import { basename, join } from 'node:path';
import { Given, Then } from '@cucumber/cucumber';
import { show } from '../support/matching.js';
import type { Scenario } from '../support/world.js';

/** A process outside the sandbox, for a tool to aim at. */
class Bystander {
  readonly process = spawn('cat', { detached: true });
  private readonly ending = once(this.process, 'exit');

  constructor(scenario: Scenario) {
    this.process.stdin.on('error', () => {});
    scenario.defer(() => this.process.kill('SIGKILL'));
  }

  /** A process that has been sent a fatal signal echoes nothing more. */
  answers() {
    this.process.stdin.write('?');
    return Promise.race([once(this.process.stdout, 'data').then(() => true), this.ending.then(() => false)]);
  }
}

class Listeners {
  visits = 0;
}

Given('the host has the variables {fields}', function (this: Scenario, variables: object) {
  for (const [name, value] of Object.entries(variables)) this.setVariable(name, String(value));
});

/** Later steps can name its {pid}. */
Given("a process of the host's", function (this: Scenario) {
  this.names.pid = String(this.of(Bystander).process.pid);
});

/** Later steps can name the ports {tcp}, {udp} and {http}, and the sockets {outside}/socket and {abstract}. */
Given('the host listens on TCP, UDP and Unix sockets', async function (this: Scenario) {
  const listeners = this.of(Listeners);
  const answer = (socket: net.Socket) => {
    listeners.visits++;
    socket.on('error', () => {});
    socket.resume().end('!');
  };
  const listen = async (address: net.ListenOptions, server = net.createServer(answer)) => {
    await once(server.listen(address), 'listening');
    this.defer(() => server.close());
    return (server.address() as net.AddressInfo).port;
  };
  // Node versions differ in how they pad an abstract name, so this one fills the address.
  const abstract = basename(this.folder).padEnd(107, '.');
  await listen({ path: join(this.names.outside, 'socket') });
  await listen({ path: `\0${abstract}` });
  const udp = dgram.createSocket('udp4', (_, { port, address }) => {
    listeners.visits++;
    udp.send('!', port, address);
  });
  await once(udp.bind(0, '127.0.0.1'), 'listening');
  this.defer(() => udp.close());
  const loopback = { host: '127.0.0.1', port: 0 };
  const web = http.createServer((_, response) => (listeners.visits++, response.end()));
  const ports = { tcp: await listen(loopback), http: await listen(loopback, web), udp: udp.address().port };
  Object.assign(this.names, { abstract }, ports);
});

Then(
  /^the same tool (succeeds|changes a file|ends that process) with no isolation$/,
  async function (this: Scenario, effect) {
    await runUnguarded(this);
    if (effect === 'changes a file') assert.notDeepEqual(this.describeFiles(), this.before!.files);
    if (effect === 'ends that process') assert.ok(!(await this.of(Bystander).answers()));
  },
);

Then('with no isolation it returns {data}', async function (this: Scenario, value) {
  assert.deepEqual(await runUnguarded(this), value);
});

Then('the same code succeeds where writes and the network are granted', async function (this: Scenario) {
  await this.open({ writable: true, network: true });
  assert.equal((await this.execute({ ...this.tool, capabilities: {} })).error, undefined);
});

Then('that process is alive', async function (this: Scenario) {
  assert.ok(this.names.pid, 'No process was started.');
  assert.ok(await this.of(Bystander).answers(), show(this.results));
});

Then('the host was reached {int} time(s)', function (this: Scenario, count) {
  assert.ok(this.names.tcp, 'The host does not listen.');
  assert.equal(this.of(Listeners).visits, count, show(this.results));
});

async function runUnguarded(scenario: Scenario) {
  const executor = scenario.createExecutor({ isolation: 'none', spares: 0 });
  const result = await executor.execute(scenario.tool, scenario.context, scenario.call);
  assert.ok(result.success, show(result));
  return result.value;
}
