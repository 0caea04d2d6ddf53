import { setImmediate } from 'node:timers';
import { setTimeout } from 'node:timers/promises';

const MOST_MS = 1000;
/** Compression and hashing make no request that can be seen, and may lie between a read and a write. */
const QUIET_ROUNDS = 25;

/** Of files and of names. A timer, a socket or a child process is left to the background. */
export function countRequests(): number {
  return process.getActiveResourcesInfo().filter((kind) => kind.includes('Req')).length;
}

/** Waits for the reads and writes that a call's code has left under way. Returns false if they went on for too long. */
export async function waitForRequests(before: number, isMoot = (): boolean => false): Promise<boolean> {
  const until = performance.now() + MOST_MS;
  let roundsLeft = countRequests() > before ? QUIET_ROUNDS : 0;
  // A rejection that nothing handles also comes to light only now.
  for (await nextRound(); !isMoot(); await setTimeout(1)) {
    if (countRequests() > before) roundsLeft = QUIET_ROUNDS;
    else if (roundsLeft-- <= 0) break;
    if (performance.now() > until) return false;
  }
  return true;
}

/** As a callback, which `unwind` can queue again. */
function nextRound(): Promise<void> {
  return new Promise((resolve) => setImmediate(resolve));
}
