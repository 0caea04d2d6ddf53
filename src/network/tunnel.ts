import type { Socket } from 'node:net';
import { type Endpoint, normalizeHost } from '../workspace/grants/hosts.js';
import { readOpening } from './client-hello.js';
import { Blocked } from './failures.js';
import { FastSocket } from './fast-socket.js';

const MAX_PIECES = 256;

/**
 * Waits for a client's first bytes, and leaves them to be read again. Resolves to whether they start TLS. One address
 * may serve many hosts, so a handshake that names another is refused.
 */
export function checkOpening(client: Socket, endpoint: Endpoint): Promise<boolean> {
  const pieces: Buffer[] = [];
  return new Promise((resolve, reject) => {
    const look = (piece: Buffer): void => {
      pieces.push(piece);
      const bytes = Buffer.concat(pieces);
      const opening = readOpening(bytes);
      if (opening.kind === 'partial' && pieces.length < MAX_PIECES) return;
      client.pause().off('data', look).off('end', end).unshift(bytes);
      if (opening.kind === 'other') return resolve(false);
      const names = opening.kind === 'tls' ? opening.names : undefined;
      const other = names?.find((name) => normalizeHost(name) !== endpoint.host);
      if (names && other === undefined) resolve(true);
      else reject(new Blocked(endpoint, 'other-name', other?.slice(0, 100)));
    };
    const end = (): void => resolve(false);
    client.on('data', look).once('end', end).resume();
    if (client.readableEnded) end();
  });
}

/** Passes one direction on, as fast as its reader takes it. An end is passed on too, and a break ends both. */
export function pass(from: Socket, to: Socket): void {
  if (from instanceof FastSocket && !from.readableEnded) from.once('end', () => to.end()).pourInto(to);
  else from.pipe(to);
  from.once('close', () => (from.readableEnded ? to.destroySoon() : to.destroy()));
}
