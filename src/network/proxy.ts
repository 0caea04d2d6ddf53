import { timingSafeEqual } from 'node:crypto';
import http, { type IncomingMessage, type ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { TLSSocket } from 'node:tls';
import type { CellProxy, Traffic } from '../cell/job/job.js';
import type { Reception } from '../sandbox/doorway.js';
import { type Endpoint, isListed, parseHost } from '../workspace/grants/hosts.js';
import type { ProxyGrant, Secret } from '../workspace/grants/network-grant.js';
import type { Authority } from './authority.js';
import { dial } from './dial.js';
import { Blocked, ProxyFailure, toProxyFailure } from './failures.js';
import { type Destination, Forwarder } from './forward.js';
import { MAX_HEADER_BYTES } from './headers.js';
import { findRoute, type Route } from './route.js';
import { SecretSwap } from './secrets.js';
import { Sockets } from './sockets.js';
import { TrafficLog } from './traffic.js';
import { checkOpening, pass } from './tunnel.js';

const CHALLENGE = 'Basic realm="sandbox"';

/** One cell's way out, for as long as its call or its session lasts. Whatever a tool sends it, it throws nothing. */
export class HostProxy implements CellProxy {
  private readonly log = new TrafficLog();
  private readonly sockets = new Sockets((notice) => this.log.notify(notice));
  private readonly credentials = new WeakMap<Socket, string | undefined>();
  /** The tunnels whose TLS ends here, since their host has a secret. */
  private readonly opened = new WeakMap<Socket, Route>();
  private readonly forwarders = new WeakMap<Socket, Forwarder>();
  private server?: http.Server;

  constructor(
    private readonly grant: ProxyGrant,
    private readonly authority?: Authority,
  ) {}

  readonly receive: Reception = (socket, credentials) => {
    if (!this.sockets.admit(socket)) return;
    this.credentials.set(socket, credentials);
    (this.server ??= this.createServer()).emit('connection', socket);
  };

  takeTraffic(): Traffic {
    for (const endpoint of this.sockets.listUsed()) this.log.noteStillUsed(endpoint);
    return this.log.take();
  }

  [Symbol.dispose](): void {
    this.sockets.close();
  }

  /** It never listens, and so has no timers. */
  private createServer(): http.Server {
    const options = { maxHeaderSize: MAX_HEADER_BYTES, requireHostHeader: false, keepAliveTimeout: 0 };
    const server = http.createServer(options, (request, response) => {
      this.sockets
        .count(() => this.serveRequest(request, response))
        .catch((error: unknown) => failRequest(response, this.noteFailure(error)));
    });
    return server.on('connect', (request, client: Socket, head) => {
      if (head.length > 0) client.unshift(head);
      this.sockets
        .count(() => this.serveTunnel(request, client))
        .catch((error: unknown) => failTunnel(client, this.noteFailure(error)));
    });
  }

  private async serveRequest(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const destination = await this.findDestination(request);
    const due = destination.isSecure ? this.listSecrets(destination.route) : [];
    const swap = due.length > 0 ? new SecretSwap(due, this.grant.secrets) : undefined;
    const { socket } = request;
    if (socket.destroyed) return;
    const forwarder = this.forwarders.get(socket) ?? new Forwarder(socket, this.sockets.keep);
    this.forwarders.set(socket, forwarder);
    await forwarder.forward(request, response, { ...destination, swap });
  }

  private async findDestination(request: IncomingMessage): Promise<Destination> {
    const { url = '', socket } = request;
    const opened = this.opened.get(socket);
    if (opened && url.startsWith('/')) {
      this.log.note(opened);
      return { route: opened, isSecure: true, target: url };
    }
    this.checkCredentials(request);
    const [, scheme, authority = '', rest = ''] = /^(https?):\/\/(?:[^/?#\\]*@)?([^/?#]*)([^#]*)/i.exec(url) ?? [];
    const isSecure = scheme?.toLowerCase() === 'https';
    const route = await this.findRoute(authority, isSecure ? 'https' : 'http');
    return { route, isSecure, target: rest.startsWith('/') ? rest : `/${rest}` };
  }

  private async serveTunnel(request: IncomingMessage, client: Socket): Promise<void> {
    this.checkCredentials(request);
    const route = await this.findRoute(request.url ?? '', 'https');
    const authority = this.listSecrets(route).length > 0 ? this.authority : undefined;
    // Where nothing has to be opened, the server may speak first, as a database does.
    const early = authority ? undefined : await dial(route, this.sockets.keep);
    client.write('HTTP/1.1 200 Connection established\r\n\r\n');
    const join = (server: Socket): Socket => {
      server.allowHalfOpen = true;
      client.once('close', () => client.readableEnded || server.destroy());
      if (client.destroyed) server.destroy();
      pass(server, client);
      return server;
    };
    if (early) join(early);
    this.sockets.follow(client, route);
    const relay = async (): Promise<void> => {
      const isTls = await checkOpening(client, route);
      if (isTls && authority) this.open(client, route, authority);
      else pass(client, early ?? join(await dial(route, this.sockets.keep)));
    };
    relay().catch((error: unknown) => [this.noteFailure(error), client.destroy()]);
  }

  private open(client: Socket, route: Route, authority: Authority): void {
    const options = {
      isServer: true,
      secureContext: authority.certify(route.host),
      ALPNProtocols: ['http/1.1', 'http/1.0'],
    };
    const socket = new TLSSocket(client, options).on('error', () => client.destroy());
    this.opened.set(socket, route);
    this.server?.emit('connection', socket);
  }

  private async findRoute(authority: string, scheme: 'http' | 'https'): Promise<Route> {
    const parsed = parseHost(authority);
    if (!parsed) throw new ProxyFailure(400, 'The request to the proxy names no valid host');
    const endpoint = { host: parsed.host, port: parsed.port ?? (scheme === 'http' ? 80 : 443) };
    this.log.note(endpoint);
    return findRoute(endpoint, scheme, this.grant.list);
  }

  private listSecrets(endpoint: Endpoint): Secret[] {
    return this.grant.secrets.filter(({ hosts }) => isListed(hosts, endpoint));
  }

  private checkCredentials({ socket, headers }: IncomingMessage): void {
    if (!this.credentials.has(socket)) throw new ProxyFailure(400, 'A request in a tunnel must start with a path');
    const wanted = this.credentials.get(socket);
    if (wanted === undefined) return;
    const [ours, theirs] = [Buffer.from(wanted), Buffer.from(headers['proxy-authorization'] ?? '')];
    if (ours.length !== theirs.length || !timingSafeEqual(ours, theirs))
      throw new ProxyFailure(407, 'The proxy needs the user and the password in $HTTPS_PROXY');
  }

  private noteFailure(error: unknown): ProxyFailure {
    if (error instanceof Blocked) this.log.note(error.endpoint, error);
    return toProxyFailure(error);
  }
}

function failRequest(response: ServerResponse, { status, message }: ProxyFailure): void {
  if (response.headersSent) return void response.destroy();
  const headers = { 'Content-Type': 'text/plain', ...(status === 407 && { 'Proxy-Authenticate': CHALLENGE }) };
  response.writeHead(status, message, headers).end(`${message}.\n`);
  response.req.unpipe().resume();
}

function failTunnel(client: Socket, { status, message }: ProxyFailure): void {
  const challenge = status === 407 ? `Proxy-Authenticate: ${CHALLENGE}\r\n` : '';
  client.resume().end(`HTTP/1.1 ${status} ${message}\r\n${challenge}Connection: close\r\nContent-Length: 0\r\n\r\n`);
}
