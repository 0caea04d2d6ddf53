import type { ChildProcess } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import net from 'node:net';

/** Above the ports that the kernel hands out by itself. */
const INNER_PORT = 61_128;
const BACKLOG = 511;

/** A listening socket as it comes over Node's IPC channel. `Server.listen` would trade it for another in a cluster's worker. */
export interface PassedListener {
  onconnection?: (errno: number, handle?: object) => void;
  listen(backlog: number): number;
  unref(): void;
  close(): void;
}

/** `credentials` is the `Proxy-Authorization` that the visitor has to show. */
export type Reception = (socket: net.Socket, credentials?: string) => void;

/** The port on a cell's loopback at which it finds the host's proxy. It knows no grant, so a spare can have one. */
export class Doorway {
  private reception?: Reception;
  private listener?: { close(): unknown };
  private isClosed = false;

  private constructor(
    readonly port: number,
    private readonly token?: string,
  ) {}

  /** For a cell with a network of its own, which nobody else can reach. It makes the listener, for `adopt`. */
  static inCell(): Doorway {
    return new Doorway(INNER_PORT);
  }

  /** For a cell that shares the host's loopback. A token keeps other local programs from using its grants. */
  static async onHost(): Promise<Doorway> {
    const server = net.createServer({ allowHalfOpen: true }).unref();
    await once(server.listen({ host: '127.0.0.1', port: 0, exclusive: true }), 'listening');
    const doorway = new Doorway((server.address() as net.AddressInfo).port, randomBytes(16).toString('hex'));
    doorway.listener = server.on('connection', (socket) => doorway.admit(socket)).on('error', () => undefined);
    return doorway;
  }

  get url(): string {
    return `http://${this.token ? `tool:${this.token}@` : ''}127.0.0.1:${this.port}`;
  }

  adopt(listener: PassedListener): void {
    if (this.isClosed || this.listener) return listener.close();
    this.listener = listener;
    listener.onconnection = (_, handle) => {
      const options = { handle, readable: true, writable: true, allowHalfOpen: true };
      if (handle) this.admit(new net.Socket(options));
    };
    listener.listen(BACKLOG);
    listener.unref();
  }

  /** Until then, every visitor is turned away. */
  serve(reception: Reception | undefined): void {
    this.reception = reception;
  }

  close(): void {
    if (!this.isClosed) this.listener?.close();
    this.isClosed = true;
  }

  private admit(socket: net.Socket): void {
    if (this.reception) this.reception(socket, this.token && `Basic ${btoa(`tool:${this.token}`)}`);
    else socket.destroy();
  }
}

/**
 * Hears of the listeners that come over a child's IPC channel, which is Node's only way to be given a socket. Node
 * throws at a malformed message, so only our own code may hold the other end.
 */
export function receiveListeners(child: ChildProcess, take: (id: unknown, listener: PassedListener) => void): void {
  child.on('message', (id, listener) => listener && take(id, listener as unknown as PassedListener));
  child.channel?.unref();
}
