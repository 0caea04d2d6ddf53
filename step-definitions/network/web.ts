import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import type net from 'node:net';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { Authority } from '../../dist/network/authority.js';
import type { Scenario } from '../support/world.js';

const authority = new Authority();

/**
 * Two servers on loopback, at the ports {web} and, with TLS for any name, {secure}. Besides the paths below they serve
 * the files in {www}.
 */
export class Web {
  readonly requests: { url: string; headers: http.IncomingHttpHeaders }[] = [];
  readonly sockets = new Set<net.Socket>();
  readonly lookups: string[] = [];
  /** What each lookup gives, in turn. The last one repeats. */
  answers = [['127.0.0.1']];
  /** While it is set, files are not served until it resolves. */
  stall?: Promise<unknown>;
  private readonly servers: net.Server[] = [];
  private uploaded = 0;
  private starting?: Promise<void>;

  constructor(private readonly scenario: Scenario) {
    scenario.defer(() => this.stop());
  }

  start() {
    return (this.starting ??= this.startServers());
  }

  stop() {
    for (const server of this.servers) server.close();
    for (const socket of this.sockets) socket.destroy();
  }

  readonly lookup = async (name: string) => this.answers[this.lookups.push(name) - 1] ?? this.answers.at(-1)!;

  async listen(server: net.Server) {
    this.servers.push(server);
    server.on('connection', (socket) => {
      this.sockets.add(socket.on('error', () => {}).on('close', () => this.sockets.delete(socket)));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return String((server.address() as net.AddressInfo).port);
  }

  private async startServers() {
    const { names, folder } = this.scenario;
    names.www = join(folder, 'www');
    names.ca = this.scenario.write(join(folder, 'trust/ca.pem'), authority.certificate);
    fs.mkdirSync(names.www, { recursive: true });
    const serve = this.serve.bind(this);
    names.web = await this.listen(http.createServer(serve));
    names.secure = await this.listen(
      https.createServer({ SNICallback: (name, give) => give(null, authority.certify(name)) }, serve),
    );
  }

  private async serve(request: http.IncomingMessage, response: http.ServerResponse) {
    const { url = '', headers } = request;
    this.requests.push({ url, headers });
    const { pathname, searchParams } = new URL(url, 'http://any');
    const key = String(headers['x-key']);
    const echoes: Record<string, () => unknown> = {
      '/hello': () => response.end('hello'),
      '/redirect': () => response.writeHead(302, { location: searchParams.get('to')! }).end(),
      '/upload': () => request.pipe(response),
      '/hold': () => response.write('held\n'),
      '/early': () => {
        request.on('data', (chunk) => (this.uploaded += chunk.length));
        response.writeHead(202).end();
      },
      '/uploaded': () => response.end(String(this.uploaded)),
      '/switch': () => request.socket.end('HTTP/1.1 101 Switching\r\nConnection: Upgrade\r\nUpgrade: other\r\n\r\n'),
      '/named': () => request.socket.end('HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Disposition: é日本\r\n\r\n!'),
      '/brief': () => response.end('hello', () => void setTimeout(1).then(() => request.socket.destroy())),
      '/echo': () => response.end(JSON.stringify({ url, headers })),
      '/echo/header': () => response.writeHead(200, key, { 'x-seen': key }).end(),
      '/echo/gzip': () => response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(key)),
      '/echo/unknown': () => response.writeHead(200, { 'content-encoding': 'rot13' }).end(key),
      '/echo/escaped': () =>
        response.end(
          [encodeURIComponent(encodeURIComponent(key)), key.replaceAll('/', '\\/'), key.toUpperCase()].join(' '),
        ),
      '/echo/base64': () => response.end(['', 'a', 'ab'].map((start) => btoa(start + key)).join(' ')),
      '/echo/slowly': async () => {
        for (const character of key) await setTimeout(response.write(character) ? 1 : 5);
        response.end();
      },
    };
    if (echoes[pathname]) return void echoes[pathname]();
    await this.stall;
    const path = join(this.scenario.names.www, decodeURIComponent(pathname));
    const file = pathname.endsWith('/') ? `${path}index.html` : path;
    if (!fs.existsSync(file)) return void response.writeHead(404).end();
    response.setHeader('content-type', file.endsWith('.html') ? 'text/html' : 'application/json');
    response.end(fs.readFileSync(file));
  }
}
