import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { hasCode, Refusal } from '../../tool/errors.js';
import { DiskTree } from '../tree/disk-tree.js';
import { isLeaseAlive, type Lease } from './lease.js';
import { keyOf } from './state-folder.js';

const PATIENCE_MS = 300_000;

export interface LockSite {
  sandboxDir: string;
  stateDir: string;
  journalDir: string;
  lease: Lease;
}

type Unlock = () => void;

/**
 * Runs `work` while no other commit to the directory does. It takes two locks, neither of which outlives its holder:
 * one in the state folder, seen from every container that shares that, and one in the kernel, seen by hosts on this
 * machine that keep their state elsewhere.
 */
export async function withLock<T>(site: LockSite, work: () => Promise<T>): Promise<T> {
  const unlocks: Unlock[] = [];
  try {
    if (process.platform === 'linux') unlocks.push(await insist(site, lockInKernel));
    unlocks.push(await insist(site, lockInStateFolder));
    return await work();
  } finally {
    for (const unlock of unlocks.reverse()) unlock();
  }
}

async function insist(site: LockSite, attempt: (site: LockSite) => Promise<Unlock | undefined>): Promise<Unlock> {
  const deadline = performance.now() + PATIENCE_MS;
  for (let pauseMs = 1; performance.now() < deadline; pauseMs = Math.min(pauseMs * 2, 32)) {
    const unlock = await attempt(site);
    if (unlock) return unlock;
    await setTimeout(pauseMs * (0.5 + Math.random()));
  }
  throw new Refusal({
    code: 'conflict',
    message: `Another process has held the lock of "${site.sandboxDir}" for five minutes.`,
    hint: 'Let it finish or end it, then try again.',
  });
}

async function lockInKernel({ sandboxDir }: LockSite): Promise<Unlock | undefined> {
  const server = net.createServer((socket) => socket.destroy());
  // Node versions differ in how they pad an abstract name, so this one fills the address.
  const path = `\0inline-tool-executor/${keyOf(sandboxDir)}`.padEnd(108, '.');
  try {
    await once(server.listen({ path, exclusive: true }), 'listening');
    return () => server.close();
  } catch (error) {
    if (hasCode(error, 'EADDRINUSE')) return undefined;
    throw error;
  }
}

/**
 * The lock is a folder that holds its owner's name. A rename succeeds only onto a missing or empty folder, and a dead
 * owner is removed by name, so two hosts that both find it dead cannot remove each other.
 */
async function lockInStateFolder({ stateDir, journalDir, lease }: LockSite): Promise<Unlock | undefined> {
  const lock = join(journalDir, 'lock');
  const bid = join(lease.folder, 'lock');
  fs.mkdirSync(join(bid, lease.id), { recursive: true });
  try {
    fs.renameSync(bid, lock);
    return () => fs.renameSync(lock, bid);
  } catch (error) {
    if (!hasCode(error, 'ENOTEMPTY', 'EEXIST')) throw error;
  }
  for (const owner of new DiskTree(lock).list('')) {
    if (!(await isLeaseAlive(stateDir, owner))) fs.rmSync(join(lock, owner), { recursive: true, force: true });
  }
  return undefined;
}
