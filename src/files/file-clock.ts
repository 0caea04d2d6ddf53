import fs from 'node:fs';
import { setTimeout } from 'node:timers/promises';

/**
 * Returns a time that is later than the `ctime` of every change made so far, and no later than that of any change to
 * come. File times run on a coarser clock than `Date.now()`, so this touches one of our folders until its time moves:
 * at once from Linux 6.13, within a scheduler tick before that.
 */
export async function tickFileClock(folder: string): Promise<number> {
  const touch = (): number => {
    fs.chmodSync(folder, 0o700);
    return fs.statSync(folder).ctimeMs;
  };
  const first = touch();
  for (let round = 0; round < 2500; round++) {
    const now = touch();
    if (now > first) return now;
    if (round > 0) await setTimeout(1);
  }
  return first;
}
