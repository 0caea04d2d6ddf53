import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { Reply, ScriptedCall } from './replies.js';
import { type Call, findFault, FORMATS, type Request } from './wire-formats.js';

/** Stands in for a model, on loopback. */
export class ScriptedServer {
  /** The script and the requests of a turn's steps. */
  readonly answer = { replies: [] as Reply[], requests: [] as Request[], lastWords: 'Done.' };
  /** Those of its reflections. */
  readonly reflect = { replies: [] as Reply[], requests: [] as Request[], lastWords: 'Try another way.' };
  /** How many requests were left unanswered, and how many of those the client has hung up on. */
  stalled = 0;
  dropped = 0;
  private count = 0;
  private readonly server = http.createServer((request, response) => void this.serve(request, response));

  private get port() {
    return (this.server.address() as AddressInfo).port;
  }

  async start() {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    return this.port;
  }

  connect(format: string) {
    return FORMATS[format].connect(`http://127.0.0.1:${this.port}/${format}`);
  }

  close() {
    this.server.closeAllConnections();
    this.server.close();
  }

  private async serve(incoming: http.IncomingMessage, response: http.ServerResponse) {
    const send = (status: number, body: object, headers = {}) =>
      response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
    const refuse = (status: number, message: string, waitMs = 1) =>
      send(status, { type: 'error', error: { type: 'error', message } }, { 'retry-after-ms': String(waitMs) });
    const format = FORMATS[incoming.url!.split('/')[1]];
    const body = await json(incoming).catch(() => undefined);
    if (!body) return send(200, {});
    const request = format.read(body);
    const fault = findFault(request);
    if (fault) return refuse(400, `The request holds ${fault}.`);

    const { replies, requests, lastWords } = request.system.startsWith('A tool call failed')
      ? this.reflect
      : this.answer;
    requests.push(request);
    const reply = replies.shift() ?? { text: lastWords, calls: [] };
    if (reply === 'sends rubbish') return response.end('<html>Bad gateway</html>');
    if (reply === 'stalls midway') response.writeHead(200).write('{"choices": [');
    if (typeof reply === 'string') {
      this.stalled++;
      return response.on('close', () => this.dropped++);
    }
    if ('status' in reply) return refuse(reply.status, `Scripted ${reply.status}`, reply.waitMs);
    const calls = reply.calls.map((call) => this.fillIn(call, request));
    return send(200, format.write(reply.text, calls, Boolean(reply.isCutOff)));
  }

  private fillIn({ id, name, args }: ScriptedCall, { messages }: Request): Call {
    const sent = messages.map(({ text }) => text).join('\n');
    const findLast = (pattern: RegExp) => [...sent.matchAll(pattern)].at(-1)?.[1] ?? '';
    const filled = args
      .replace('$artifact', findLast(/"artifact_id":"(.*?)"/g))
      .replace('"$next"', findLast(/"next_offset":(\d+)/g));
    return { id: id ?? `call_${++this.count}`, name, args: filled };
  }
}
