import { once } from 'node:events';
import http from 'node:http';
import net, { isIP, type LookupFunction } from 'node:net';
import { unescape } from 'node:querystring';
import tls from 'node:tls';
import { spellEndpoint } from '../workspace/grants/hosts.js';
import { Unreachable } from './failures.js';
import { FastSocket } from './fast-socket.js';
import type { Route } from './route.js';

/** Node gives an address up after a quarter of a second, which is too soon for a distant server. */
const ATTEMPT_MS = 2000;

/** Takes charge of a new socket, or throws if there may be no more. */
export type Keep = <Socket extends net.Socket>(socket: Socket) => Socket;

/** A connection to the route's server, through the host's own proxy if it has one. */
export async function dial(route: Route, keep: Keep, create = (): net.Socket => new FastSocket()): Promise<net.Socket> {
  const { host, port, addresses, upstream } = route;
  if (upstream) return tunnelThrough(upstream, route, keep);
  const all = addresses.map((address) => ({ address, family: isIP(address) }));
  const lookup: LookupFunction = (_host, _options, give) => process.nextTick(give, null, all);
  const attempts = { lookup, autoSelectFamily: true, autoSelectFamilyAttemptTimeout: ATTEMPT_MS };
  const socket = create();
  return open(keep(socket.setNoDelay().connect({ host, port, ...attempts })), 'connect');
}

/** The host's environment cannot turn the check off, since a secret may follow. */
export function secure(socket: net.Socket, host: string): Promise<net.Socket> {
  const options = { socket, host, servername: isIP(host) ? undefined : host, rejectUnauthorized: true };
  return open(
    tls
      .connect(options)
      .on('error', () => undefined)
      .unref(),
    'secureConnect',
  );
}

export async function dialUpstream(upstream: URL, keep: Keep): Promise<net.Socket> {
  const [host, isSecure] = [upstream.hostname.replace(/^\[|\]$/g, ''), upstream.protocol === 'https:'];
  const socket = keep(net.connect({ host, port: Number(upstream.port || (isSecure ? 443 : 80)), noDelay: true }));
  await open(socket, 'connect').catch(() => {
    throw new Unreachable("the host's own proxy did not answer");
  });
  return isSecure ? secure(socket, host) : socket;
}

/** The header that the host's own proxy wants, as a name and a value. */
export function authorize({ username, password }: URL): string[] {
  const credentials = Buffer.from(`${unescape(username)}:${unescape(password)}`).toString('base64');
  return username || password ? ['Proxy-Authorization', `Basic ${credentials}`] : [];
}

async function tunnelThrough(upstream: URL, route: Route, keep: Keep): Promise<net.Socket> {
  const socket = await dialUpstream(upstream, keep);
  const path = spellEndpoint(route);
  const headers = ['Host', path, ...authorize(upstream)];
  const request = http.request({ method: 'CONNECT', path, headers, createConnection: () => socket }).end();
  const [{ statusCode }, , head] = (await once(request, 'connect')) as [http.IncomingMessage, unknown, Buffer];
  if (statusCode !== 200) {
    socket.destroy();
    throw new Unreachable(`the host's own proxy answered ${statusCode ?? 'nothing'}`);
  }
  if (head.length > 0) socket.unshift(head);
  return socket;
}

function open(socket: net.Socket, event: 'connect' | 'secureConnect'): Promise<net.Socket> {
  return new Promise((resolve, reject) => {
    const fail = (): void => reject(new Unreachable('the connection was closed'));
    socket
      .once(event, () => resolve(socket.off('close', fail)))
      .once('error', reject)
      .once('close', fail);
  });
}
