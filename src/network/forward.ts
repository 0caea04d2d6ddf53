import { once } from 'node:events';
import http, { type IncomingMessage, type ServerResponse } from 'node:http';
import { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { finished, pipeline } from 'node:stream/promises';
import zlib from 'node:zlib';
import { MIB } from '../base/limits.js';
import { spellEndpoint } from '../workspace/grants/hosts.js';
import { authorize, dial, dialUpstream, type Keep, secure } from './dial.js';
import { Unreachable } from './failures.js';
import { FastSocket } from './fast-socket.js';
import type { Route } from './route.js';
import type { SecretSwap } from './secrets.js';

const OF_ONE_HOP = ['connection', 'keep-alive', 'proxy-connection', 'proxy-authorization', 'te', 'trailer', 'upgrade'];
const LARGE_BYTES = 4 * MIB;
const DECODERS: Partial<Record<string, () => Duplex>> = {
  gzip: zlib.createUnzip,
  'x-gzip': zlib.createUnzip,
  deflate: zlib.createUnzip,
  br: zlib.createBrotliDecompress,
};

/** Where one request goes. */
export interface Destination {
  route: Route;
  isSecure: boolean;
  /** The path with its query. */
  target: string;
  /** Present if the host has a secret. */
  swap?: SecretSwap;
}

/** Makes a cell's requests for it, and keeps their connections for its next ones. */
export class Forwarder {
  private readonly agents = { plain: createAgent(), secure: createAgent() };

  constructor(private readonly keep: Keep) {}

  async forward(request: IncomingMessage, response: ServerResponse, destination: Destination): Promise<void> {
    const { route, isSecure, swap } = destination;
    // The host that was checked is the one that is asked, whatever the tool's own header says.
    const authority = spellEndpoint(route).replace(isSecure ? /:443$/ : /:80$/, '');
    const upstream = isSecure ? undefined : route.upstream;
    const dropped = ['host', 'expect', ...(swap ? ['accept-encoding'] : [])];
    const headers = [
      ...['Host', authority],
      ...copyHeaders(request, dropped, (text) => swap?.fillHeader(text) ?? text),
      ...(swap ? ['Accept-Encoding', 'identity'] : []),
      ...(upstream ? authorize(upstream) : []),
    ];
    const target = swap?.fillTarget(destination.target) ?? destination.target;
    const connect = async (): Promise<Socket> => {
      if (upstream) return dialUpstream(upstream, this.keep);
      return isSecure ? secure(await dial(route, this.keep, () => new Socket()), route.host) : dial(route, this.keep);
    };
    const { host, port } = route;
    const agent = this.agents[isSecure ? 'secure' : 'plain'];
    const path = upstream ? `http://${authority}${target}` : target;
    const options = { agent, connect, host, port, method: request.method, path, headers };
    const outgoing = http.request(options).on('error', () => undefined);
    // The agent has a connection that it uses again keep the host alive.
    outgoing.once('socket', (socket) => socket.unref());
    response.once('close', () => response.writableFinished || outgoing.destroy());
    request.pipe(outgoing);
    const [answer] = (await once(outgoing, 'response')) as [IncomingMessage];
    if (swap && hasBody(request, answer)) return passHidden(answer, response, swap);

    const hide = (text: string): string => swap?.hide(text) ?? text;
    const shown = copyHeaders(answer, ['transfer-encoding'], hide);
    response.writeHead(answer.statusCode ?? 502, hide(answer.statusMessage ?? ''), shown);
    if (answer.headers['content-length'] === undefined) response.flushHeaders();
    const [{ socket }, length] = [answer, Number(answer.headers['content-length'])];
    const isLarge = length >= LARGE_BYTES && hasBody(request, answer) && !answer.complete && request.readableEnded;
    await (isLarge && socket instanceof FastSocket ? pourBody(answer, socket, response) : pipeline(answer, response));
  }
}

/** Past the parser, which would copy each byte. It then no longer knows where the body ends, so the connection goes. */
function pourBody(answer: IncomingMessage, socket: FastSocket, response: ServerResponse): Promise<void> {
  let bytesLeft = Number(answer.headers['content-length']);
  socket.removeAllListeners('data');
  for (const stream of [answer, socket]) {
    const held = ((stream.pause().read() as Buffer | null) ?? Buffer.alloc(0)).subarray(0, bytesLeft);
    response.write(held);
    bytesLeft -= held.length;
  }
  const finish = (): void => void [response.end(), socket.destroy()];
  if (bytesLeft > 0) socket.pourInto(response, bytesLeft, finish);
  else finish();
  socket.once('close', () => response.writableEnded || response.destroy());
  return finished(response);
}

/** A body that cannot be searched for the values is not passed on. */
async function passHidden(answer: IncomingMessage, response: ServerResponse, swap: SecretSwap): Promise<void> {
  const { 'content-encoding': content = '', 'transfer-encoding': transfer = '' } = answer.headers;
  const codings = `${content},${transfer}`.toLowerCase().split(/[\s,]+/);
  const decoders = codings
    .filter((name) => !['', 'identity', 'chunked'].includes(name))
    .reverse()
    .map((name) => {
      const decoder = Object.hasOwn(DECODERS, name) ? DECODERS[name]?.() : undefined;
      if (decoder) return decoder;
      answer.destroy();
      throw new Unreachable('its answer is in an encoding that cannot be searched for secrets');
    });
  const dropped = ['content-length', 'content-encoding', 'transfer-encoding'];
  const shown = copyHeaders(answer, dropped, (text) => swap.hide(text));
  response.writeHead(answer.statusCode ?? 502, swap.hide(answer.statusMessage ?? ''), shown).flushHeaders();
  await pipeline([answer, ...decoders, swap.hideInStream(), response]);
}

function hasBody({ method }: IncomingMessage, { statusCode, headers }: IncomingMessage): boolean {
  return method !== 'HEAD' && statusCode !== 204 && statusCode !== 304 && headers['content-length'] !== '0';
}

function copyHeaders({ rawHeaders }: IncomingMessage, dropped: string[], change: (text: string) => string): string[] {
  return rawHeaders.flatMap((name, index) => {
    const isKept = index % 2 === 0 && ![...OF_ONE_HOP, ...dropped].includes(name.toLowerCase());
    return isKept ? [change(name), change(rawHeaders[index + 1] ?? '')] : [];
  });
}

/** Each request says how to connect. */
function createAgent(): http.Agent {
  const createConnection = (
    { connect }: { connect: () => Promise<Socket> },
    give: (error: unknown, socket?: Socket) => void,
  ): void => void connect().then((socket) => give(null, socket), give);
  return Object.assign(new http.Agent({ keepAlive: true }), { createConnection });
}
