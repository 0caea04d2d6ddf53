import type { Socket } from 'node:net';
import type { Endpoint } from '../workspace/grants/hosts.js';
import type { Keep } from './dial.js';
import { ProxyFailure } from './failures.js';

/** Of one cell's connections to the proxy, and of its requests under way. */
export const MAX_CONNECTIONS = 128;
const TOO_MANY = `A tool may have ${MAX_CONNECTIONS} connections open at once`;

/** All the sockets of one cell's proxy. It caps them and ends them, and none keeps the host alive. */
export class Sockets {
  private readonly inward = new Set<Socket>();
  private readonly outward = new Set<Socket>();
  private readonly tunnels = new WeakMap<Socket, { endpoint: Endpoint; bytes: number }>();
  private requests = 0;
  private isClosed = false;

  constructor(private readonly notify: (notice: string) => void) {}

  /** Returns false for one that was turned away. */
  admit(socket: Socket): boolean {
    // A tool that has closed its end looks like one that only waits for the answer, for as long as the server is silent.
    const ended = this.inward.size < MAX_CONNECTIONS ? undefined : [...this.inward].find((each) => each.readableEnded);
    if (ended) this.inward.delete(ended.destroy());
    const isFull = this.inward.size >= MAX_CONNECTIONS;
    hold(socket.setNoDelay(), this.inward);
    if (isFull) socket.write(`HTTP/1.1 503 ${this.refuseExcess().message}\r\nContent-Length: 0\r\n\r\n`);
    if (isFull || this.isClosed) this.inward.delete(socket.destroy());
    return !socket.destroyed;
  }

  /** Some of these lie idle, for the next request to their server. */
  readonly keep: Keep = (socket) => {
    hold(socket, this.outward);
    if (!this.isClosed && this.outward.size <= 2 * MAX_CONNECTIONS) return socket;
    socket.destroy();
    throw this.refuseExcess();
  };

  /** One connection can send many requests without waiting, and can leave while its name is being looked up. */
  async count(serve: () => Promise<void>): Promise<void> {
    if (this.requests >= MAX_CONNECTIONS) throw this.refuseExcess();
    this.requests++;
    await serve().finally(() => this.requests--);
  }

  follow(client: Socket, endpoint: Endpoint): void {
    this.tunnels.set(client, { endpoint, bytes: client.bytesRead });
  }

  /** Where the open tunnels lead that have been sent something since the last look. A session's outlast a call. */
  listUsed(): Endpoint[] {
    return [...this.inward].flatMap((client) => {
      const tunnel = this.tunnels.get(client);
      if (!tunnel || tunnel.bytes === client.bytesRead) return [];
      tunnel.bytes = client.bytesRead;
      return tunnel.endpoint;
    });
  }

  close(): void {
    this.isClosed = true;
    for (const socket of [...this.inward, ...this.outward]) socket.destroy();
  }

  private refuseExcess(): ProxyFailure {
    this.notify(`${TOO_MANY}. More were refused.`);
    return new ProxyFailure(503, TOO_MANY);
  }
}

function hold(socket: Socket, set: Set<Socket>): void {
  set.add(socket.unref());
  socket.on('error', () => undefined).once('close', () => set.delete(socket));
}
