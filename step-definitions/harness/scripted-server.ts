import { once } from 'node:events';
import http from 'node:http';
import { json } from 'node:stream/consumers';
import { type Call, findFault, FORMATS, type Request } from './wire-formats.js';

/**
 * Stands in for a model, on loopback. A reply in a script is one of these, or a list of the first two:
 *   { say: TEXT }
 *   { call: NAME, with: INPUT }   `raw` gives the arguments as text, `id` the call's id, `cutOff` ends at the token limit
 *   { status: 429 }               with `wait`, the milliseconds that it asks for
 *   stall, stall-midway, hang-up, rubbish
 * "$artifact" and "$next" stand for the latest artifact_id and next_offset that the model was sent.
 */
export class ScriptedServer {
  replies: any[] = [];
  reflections: any[] = [];
  /** The steps' requests, and the reflections'. */
  requests: Request[] = [];
  reflectionRequests: Request[] = [];
  /** Requests that were never answered, and whose client has not hung up. */
  stalled = 0;
  private count = 0;
  private readonly server = http.createServer((request, response) => void this.serve(request, response));

  async start() {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    return this;
  }

  get port() {
    return (this.server.address() as any).port;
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
    const refuse = (status: number, message: string, wait = 1) =>
      send(status, { type: 'error', error: { type: 'error', message } }, { 'retry-after-ms': String(wait) });
    const format = FORMATS[incoming.url!.split('/')[1]];
    const body = await json(incoming).catch(() => undefined);
    if (!body) return send(200, {});
    const request = format.read(body);
    const fault = findFault(request);
    if (fault) return refuse(400, `The request holds ${fault}.`);

    const isReflection = request.system.startsWith('A tool call failed');
    (isReflection ? this.reflectionRequests : this.requests).push(request);
    const reply = isReflection
      ? (this.reflections.shift() ?? { say: 'Try another way.' })
      : (this.replies.shift() ?? { say: 'Done.' });
    if (reply.status) return refuse(reply.status, `Scripted ${reply.status}`, reply.wait);
    if (reply === 'hang-up') return response.destroy();
    if (reply === 'rubbish') return response.end('<html>Bad gateway</html>');
    if (reply === 'stall-midway') response.writeHead(200).write('{"choices": [');
    if (typeof reply === 'string') {
      this.stalled++;
      return response.on('close', () => this.stalled--);
    }
    const parts = [reply].flat();
    const calls = parts.filter((part) => 'call' in part).map((part) => this.spell(part, request));
    const text = parts.find((part) => 'say' in part)?.say;
    return send(200, format.write(text, calls, Boolean(parts.at(-1).cutOff)));
  }

  private spell(part: any, { messages }: Request): Call {
    const sent = messages.map(({ text }) => text).join('\n');
    const findLast = (pattern: RegExp) => [...sent.matchAll(pattern)].at(-1)?.[1] ?? '';
    const args = (part.raw ?? JSON.stringify(part.with ?? {}))
      .replace('$artifact', findLast(/"artifact_id":"(.*?)"/g))
      .replace('"$next"', findLast(/"next_offset":(\d+)/g));
    return { id: part.id ?? `call_${++this.count}`, name: part.call, args };
  }
}
