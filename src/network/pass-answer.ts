import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { finished, pipeline } from 'node:stream/promises';
import zlib from 'node:zlib';
import { MIB } from '../base/limits.js';
import { Unreachable } from './failures.js';
import { FastSocket } from './fast-socket.js';
import { copyHeaders } from './headers.js';
import type { SecretSwap } from './secrets.js';

const LARGE_BYTES = 4 * MIB;
const DECODERS = new Map<string, () => Duplex>([
  ['gzip', zlib.createUnzip],
  ['x-gzip', zlib.createUnzip],
  ['deflate', zlib.createUnzip],
  ['br', zlib.createBrotliDecompress],
]);

/** Gives the tool a server's answer, without the secrets of `swap`. `signal` aborts when the tool has gone. */
export async function passAnswer(
  answer: IncomingMessage,
  response: ServerResponse,
  { swap, signal }: { swap?: SecretSwap; signal: AbortSignal },
): Promise<void> {
  const { statusCode = 502, statusMessage = '', socket } = answer;
  const length = Number(answer.headers['content-length']);
  const hasBody = response.req.method !== 'HEAD' && statusCode !== 204 && statusCode !== 304 && length !== 0;
  const filters = swap && hasBody ? [...listDecoders(answer), swap.hideInStream()] : [];
  const dropped = ['transfer-encoding', ...(filters.length > 0 ? ['content-length', 'content-encoding'] : [])];
  const hide = (text: string): string => swap?.hide(text) ?? text;
  response.writeHead(statusCode, hide(statusMessage), copyHeaders(answer, dropped).flat().map(hide));
  if (answer.complete && filters.length === 0) return void response.end((answer.read() as Buffer | null) ?? undefined);
  // This sends the headers now. `flushHeaders` would encode them as UTF-8.
  if (hasBody && !answer.complete) response.write(Buffer.alloc(0));

  const isLarge = !swap && hasBody && length >= LARGE_BYTES && response.req.readableEnded;
  if (!isLarge || !(socket instanceof FastSocket)) return pipeline([answer, ...filters, response], { signal });
  pourBody(answer, socket, response);
  await finished(response, { signal });
}

/** A body that cannot be searched for the values is not passed on. */
function listDecoders({ headers }: IncomingMessage): Duplex[] {
  const codings = [headers['content-encoding'], headers['transfer-encoding']]
    .join()
    .toLowerCase()
    .split(/[\s,]+/);
  return codings
    .filter((name) => !['', 'identity', 'chunked'].includes(name))
    .reverse()
    .map((name) => {
      const create = DECODERS.get(name);
      if (!create) throw new Unreachable('its answer is in an encoding that cannot be searched for secrets');
      return create();
    });
}

/** Past the parser, which would copy each byte. It then no longer knows where the body ends, so the connection goes. */
function pourBody(answer: IncomingMessage, socket: FastSocket, response: ServerResponse): void {
  let bytesLeft = Number(answer.headers['content-length']);
  socket.removeAllListeners('data');
  for (const stream of [answer, socket]) {
    const held = ((stream.pause().read() as Buffer | null) ?? Buffer.alloc(0)).subarray(0, bytesLeft);
    response.write(held);
    bytesLeft -= held.length;
  }
  const finish = (): unknown => [response.end(), socket.destroy()];
  if (bytesLeft > 0) socket.pourInto(response, bytesLeft, finish);
  else finish();
  socket.once('close', () => response.writableEnded || response.destroy());
}
