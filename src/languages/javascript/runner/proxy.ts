// Loaded through NODE_OPTIONS by each Node of a cell that has a proxy. Node 20 ignores the proxy variables, so this takes
// `fetch`, `http` and `https` there. No guard rests on it.
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import tls from 'node:tls';
import { getProxyForUrl } from 'proxy-from-env';

type Give = (error: Error | null, socket?: net.Socket) => void;
type Connect = (options: tls.ConnectionOptions, give?: Give) => net.Socket | undefined;

for (const { prototype } of [http.Agent, https.Agent]) {
  const agent = prototype as unknown as { createConnection: Connect };
  const connect = agent.createConnection;
  agent.createConnection = function (options, give) {
    if (!give || typeof options !== 'object' || options.path || options.socket)
      return connect.call(this, options, give);
    const isSecure = prototype === https.Agent.prototype;
    const place = holdPlace(this as unknown as http.Agent, options);
    const finish = (socket: net.Socket): void => {
      place.leave();
      give(null, options.timeout ? socket.setTimeout(options.timeout) : socket);
      // The agent was destroyed meanwhile.
      if (place.socket.destroyed) setImmediate(() => socket.destroy());
    };
    reach(options.host ?? 'localhost', Number(options.port), isSecure)
      .then((socket) => (isSecure ? (connect.call(this, { ...options, socket }) as net.Socket) : socket))
      .then(finish, (error: unknown) => {
        // An agent goes on to the requests that wait only when a socket closes.
        const socket = Object.assign(new net.Socket(), { connecting: true });
        finish(socket);
        setImmediate(() => socket.destroy(error as Error));
      });
    return undefined;
  };
}

const plainFetch = globalThis.fetch;
let isSteered = false;
globalThis.fetch = function fetch(...args) {
  if (!isSteered) steerFetch();
  isSteered = true;
  return plainFetch(...args);
};

/** An agent counts a socket against `maxSockets` only once it has it, so one that never connects stands in till then. */
function holdPlace(agent: http.Agent, options: object): { socket: net.Socket; leave(): void } {
  const socket = Object.assign(new net.Socket(), { connecting: true });
  const all = agent.sockets as Partial<Record<string, net.Socket[]>>;
  const name = (agent as unknown as { getName(options: object): string }).getName(options);
  (all[name] ??= []).push(socket);
  return { socket, leave: () => void (all[name] = all[name]?.filter((each) => each !== socket)) };
}

/** Node exports no dispatcher, but it leaves one on the global object once any part of `fetch` has loaded. */
function steerFetch(): void {
  new Headers();
  const connect = (to: { hostname: string; port: string; protocol: string }, give: Give): void => {
    const [host, isSecure] = [to.hostname.replace(/^\[|\]$/g, ''), to.protocol === 'https:'];
    reach(host, Number(to.port || (isSecure ? 443 : 80)), isSecure).then((socket) => {
      if (!isSecure) return give(null, socket);
      const secured = tls.connect({ socket, host, servername: net.isIP(host) ? undefined : host }).once('error', give);
      secured.once('secureConnect', () => give(null, secured.off('error', give)));
    }, give);
  };
  for (const key of Object.getOwnPropertySymbols(globalThis)) {
    if (!key.description?.startsWith('undici.globalDispatcher.')) continue;
    const { constructor } = Reflect.get(globalThis, key) as object;
    if (constructor.name === 'Agent') Reflect.set(globalThis, key, Reflect.construct(constructor, [{ connect }]));
  }
}

/** A plain server of the tool's own comes first. So does the proxy itself, for a client that knows of it. */
async function reach(host: string, port: number, isSecure: boolean): Promise<net.Socket> {
  const endpoint = `${net.isIPv6(host) ? `[${host}]` : host}:${port}`;
  const proxy = getProxyForUrl(`${isSecure ? 'https' : 'http'}://${endpoint}`);
  if (!proxy) return connectTo(host, port);
  if (isSecure || !['localhost', '127.0.0.1', '::1', '0.0.0.0'].includes(host)) return tunnel(new URL(proxy), endpoint);
  return connectTo(host, port).catch(() => tunnel(new URL(proxy), endpoint));
}

function connectTo(host: string, port: number): Promise<net.Socket> {
  return new Promise((resolve, reject) => {
    const socket = net.connect({ host, port, noDelay: true }, () => resolve(socket.off('error', reject)));
    socket.once('error', reject);
  });
}

async function tunnel(proxy: URL, path: string): Promise<net.Socket> {
  const socket = await connectTo(proxy.hostname, Number(proxy.port));
  const credentials = `Basic ${btoa(`${proxy.username}:${proxy.password}`)}`;
  const headers = { host: path, ...(proxy.password && { 'proxy-authorization': credentials }) };
  return new Promise((resolve, reject) => {
    const request = http.request({ method: 'CONNECT', path, headers, createConnection: () => socket });
    request.on('error', reject).end();
    request.on('connect', ({ statusCode, statusMessage }) => {
      if (statusCode === 200) return resolve(socket);
      socket.destroy();
      reject(new Error(statusMessage));
    });
  });
}
