import { explainMissingPeer } from '../base/missing-peer.js';

export type Sdk = typeof import('ai');

// Begun on import, so that loading is seldom charged to the first turn.
const loading = import('ai');
loading.catch(() => undefined);

export function loadSdk(): Promise<Sdk> {
  return loading.catch((error: unknown) => {
    throw explainMissingPeer(error, 'runTurn', 'ai@6');
  });
}
