import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { execa, type ResultPromise } from 'execa';
import type { Redis } from 'ioredis';
import { waitFor } from '../support/processes.js';
import { needsProgram, succeeds } from '../support/requirements.js';
import type { Scenario } from '../support/world.js';

needsProgram('@needs-redis', 'redis-server', () => succeeds('redis-server', '--version'));

/** A scenario's Redis servers. `{redis}` is the URL of the latest, and `{redisPort}` its port. */
export class RedisServers {
  private latest?: ResultPromise;
  private readonly clients = new Map<string, Redis>();

  constructor(private readonly scenario: Scenario) {}

  async choosePort() {
    const port = await findFreePort();
    Object.assign(this.scenario.names, { redisPort: port, redis: `redis://127.0.0.1:${port}` });
    return port;
  }

  async start(...options: string[]) {
    await this.choosePort();
    await this.launch(...options);
  }

  /** The first node owns every key, and `{redis}` names the last. */
  async startCluster(size: number) {
    const nodes = [];
    while (nodes.length < size) nodes.push(await this.startNode());
    const [owner, ...others] = nodes;
    await owner.client.call('CLUSTER', 'ADDSLOTSRANGE', 0, 16383);
    for (const { client } of others) await client.call('CLUSTER', 'MEET', '127.0.0.1', owner.port, owner.busPort);
    for (const { client } of nodes) await waitFor(async () => (await client.cluster('INFO')).includes('state:ok'));
  }

  async kill() {
    this.latest!.kill('SIGKILL');
    await this.latest;
  }

  /** On the port that was chosen last, with no data. */
  async launch(...options: string[]) {
    const { names, folder } = this.scenario;
    const args = ['--port', names.redisPort, '--bind', '127.0.0.1', '--save', '', '--dir', folder];
    const server = (this.latest = execa('redis-server', [...args, ...options], { reject: false }));
    this.scenario.defer(() => (server.kill('SIGKILL'), server));
    let log = '';
    server.stdout.on('data', (chunk) => (log += chunk));
    await waitFor(() => /ready to accept/i.test(log));
  }

  /** The scenario's own connection to `{redis}`. */
  async connect() {
    const url = this.scenario.names.redis;
    if (!this.clients.has(url)) {
      const client = new (await import('ioredis')).Redis(url).on('error', () => undefined);
      this.scenario.defer(() => client.disconnect());
      this.clients.set(url, client);
    }
    return this.clients.get(url)!;
  }

  private async startNode() {
    const [port, busPort] = [await this.choosePort(), await findFreePort()];
    await this.launch('--cluster-enabled', 'yes', '--cluster-config-file', `${port}.conf`, '--cluster-port', busPort);
    return { client: await this.connect(), port, busPort };
  }
}

async function findFreePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return String(port);
}
