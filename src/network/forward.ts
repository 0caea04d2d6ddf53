import { setMaxListeners } from 'node:events';
import http, { type IncomingMessage, type ServerResponse } from 'node:http';
import { Socket } from 'node:net';
import { spellEndpoint } from '../workspace/grants/hosts.js';
import { authorize, dial, dialUpstream, type Keep, secure } from './dial.js';
import { Unreachable } from './failures.js';
import { copyHeaders, MAX_HEADER_BYTES } from './headers.js';
import { passAnswer } from './pass-answer.js';
import type { Route } from './route.js';
import type { SecretSwap } from './secrets.js';

/** Made once, since an error's stack is a tenth of a small request. */
const GONE = new Error('The tool has closed its connection.');

/** Where one request goes. */
export interface Destination {
  route: Route;
  isSecure: boolean;
  /** The path with its query. */
  target: string;
  /** Present if the host has a secret. */
  swap?: SecretSwap;
}

/** Makes the requests that come over one of a tool's connections. Its own connections last as long as that one. */
export class Forwarder {
  private readonly agents = { plain: createAgent(), secure: createAgent() };
  private readonly ended = new AbortController();

  constructor(
    client: Socket,
    private readonly keep: Keep,
  ) {
    setMaxListeners(0, this.ended.signal);
    client.once('close', () => {
      this.ended.abort(GONE);
      for (const agent of Object.values(this.agents)) agent.destroy();
    });
  }

  async forward(request: IncomingMessage, response: ServerResponse, destination: Destination): Promise<void> {
    const outgoing = this.ask(request, destination);
    try {
      const answer = await new Promise<IncomingMessage>((resolve, reject) => {
        const fail = (): void => reject(new Unreachable('it gave no answer that the proxy can pass on'));
        outgoing.on('error', reject).once('close', fail);
        outgoing.once('response', (given) => [outgoing.off('close', fail), resolve(given)]);
        request.pipe(outgoing);
      });
      if (answer.statusCode === 407 && destination.route.upstream && !destination.isSecure)
        throw new Unreachable("the host's own proxy answered 407");
      // This connection closes with the answer, which would cut off an upload that the server has accepted.
      const isHeld = answer.complete && (answer.statusCode ?? 0) < 300 && !response.shouldKeepAlive;
      if (isHeld && !outgoing.writableFinished) await finishUpload(request, outgoing);
      await passAnswer(answer, response, { swap: destination.swap, signal: this.ended.signal });
    } catch (error) {
      // A server may close an idle connection just as it is used. A client knows what to do when its own is closed so.
      if (outgoing.reusedSocket) request.socket.destroy();
      outgoing.destroy();
      throw error;
    } finally {
      if (!request.readableEnded) void finishUpload(request, outgoing);
    }
  }

  private ask(request: IncomingMessage, { route, isSecure, target, swap }: Destination): http.ClientRequest {
    // The host that was checked is the one that is asked, whatever the tool's own header says.
    const authority = spellEndpoint(route).replace(isSecure ? /:443$/ : /:80$/, '');
    const upstream = isSecure ? undefined : route.upstream;
    const own = copyHeaders(request, ['host', 'expect', ...(swap ? ['accept-encoding'] : [])]);
    const headers = [
      ...['Host', authority],
      ...own.flatMap(([name, value]) => [name, swap?.fillHeader(value) ?? value]),
      ...(swap ? ['Accept-Encoding', 'identity'] : []),
      ...(upstream ? authorize(upstream) : []),
    ];
    const connect = async (): Promise<Socket> => {
      if (upstream) return dialUpstream(upstream, this.keep);
      return isSecure ? secure(await dial(route, this.keep, () => new Socket()), route.host) : dial(route, this.keep);
    };
    const options = {
      ...{ host: route.host, port: route.port, method: request.method, headers, connect },
      path: upstream ? `http://${authority}${target}` : (swap?.fillTarget(target) ?? target),
      agent: this.agents[isSecure ? 'secure' : 'plain'],
      signal: this.ended.signal,
      maxHeaderSize: MAX_HEADER_BYTES,
    };
    // An agent has each connection that it uses again keep the host alive.
    return http.request(options).once('socket', (socket) => socket.unref());
  }
}

/**
 * A server may answer before it has read an upload, and many clients read nothing until they have sent all. Node no longer
 * tells a request that has its answer when it may go on writing.
 */
async function finishUpload(request: IncomingMessage, outgoing: http.ClientRequest): Promise<void> {
  const { socket } = outgoing;
  if (socket && !socket.destroyed && !outgoing.destroyed) {
    await new Promise((resolve) => {
      const goOn = (): unknown => outgoing.emit('drain');
      const stop = (): void => resolve(socket.off('drain', goOn).off('close', stop));
      socket.on('drain', goOn).once('close', stop);
      outgoing.once('finish', stop);
      goOn();
    });
  }
  request.unpipe().resume();
}

/** Each request says how to connect. */
function createAgent(): http.Agent {
  const createConnection = (
    { connect }: { connect: () => Promise<Socket> },
    give: (error: unknown, socket?: Socket) => void,
  ): void => void connect().then((socket) => give(null, socket), give);
  return Object.assign(new http.Agent({ keepAlive: true, maxFreeSockets: 1 }), { createConnection });
}
