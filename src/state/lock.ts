import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { hasCode, Refusal } from '../base/errors.js';
import { advise } from '../base/hints.js';
import { DiskTree } from '../files/disk-tree.js';
import { askLease, isLeaseAlive, type Lease } from './lease.js';
import { nameListener, nameOwner } from './lock-holder.js';
import { keyOf } from './state-folder.js';

const PATIENCE_MS = 300_000;
const MAX_PAUSE_MS = 32;

export interface LockSite {
  sandboxDir: string;
  stateDir: string;
  journalDir: string;
}

type Unlock = () => void;

/**
 * Lets one commit to a directory run at a time. It takes two locks, neither of which outlives its holder: one in the
 * state folder, seen from every container that shares that, and one in the kernel, seen by hosts on this machine that
 * keep their state elsewhere.
 */
export class DirectoryLock {
  private readonly folder: string;
  private readonly socket: string;
  private last: Promise<unknown> = Promise.resolve();
  /** Set while the first in line waits for someone else. */
  private nameHolder?: () => string | Promise<string>;

  constructor(private readonly site: LockSite) {
    this.folder = join(site.journalDir, 'lock');
    // Node versions differ in how they pad an abstract name, so this one fills the address.
    this.socket = `\0inline-tool-executor/${keyOf(site.sandboxDir)}`.padEnd(108, '.');
  }

  /** Callers get their turns in order. `signal` ends a wait for another holder, and never the work. */
  async run<T>(prepare: () => Promise<Lease>, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    const deadline = performance.now() + PATIENCE_MS;
    const checkPatience = async (): Promise<void> => {
      if (this.nameHolder && (signal?.aborted || performance.now() > deadline))
        throw this.refuse(await this.nameHolder(), signal);
    };
    const previous = this.last;
    const unlocks: Unlock[] = [];
    this.last = new Promise<void>((resolve) => unlocks.push(() => void previous.then(() => resolve())));
    try {
      await waitFor(previous, checkPatience);
      const lease = await prepare();
      if (process.platform === 'linux') {
        const name = (): Promise<string> => nameListener(this.socket);
        unlocks.push(await this.insist(() => this.lockInKernel(), name, checkPatience));
      }
      const name = (): string => nameOwner(this.folder, this.site.stateDir);
      unlocks.push(await this.insist(() => this.lockInStateFolder(lease), name, checkPatience));
      return await work();
    } finally {
      for (const unlock of unlocks.reverse()) unlock();
    }
  }

  private async insist(
    attempt: () => Promise<Unlock | undefined>,
    nameHolder: () => string | Promise<string>,
    checkPatience: () => Promise<void>,
  ): Promise<Unlock> {
    try {
      for (let pauseMs = 1; ; pauseMs = Math.min(pauseMs * 2, MAX_PAUSE_MS)) {
        const unlock = await attempt();
        if (unlock) return unlock;
        this.nameHolder = nameHolder;
        await checkPatience();
        await setTimeout(pauseMs * (0.5 + Math.random()));
      }
    } finally {
      this.nameHolder = undefined;
    }
  }

  private refuse(holder: string, signal?: AbortSignal): Refusal {
    const lock = `the lock of "${this.site.sandboxDir}", which is held by ${holder}`;
    return new Refusal({
      code: signal?.aborted ? 'cancelled' : 'conflict',
      message: signal?.aborted ? `Cancelled while waiting for ${lock}.` : `Waited five minutes for ${lock}.`,
      ...advise({ tool: 'Try again when that process has finished.', host: 'end it' }),
    });
  }

  private async lockInKernel(): Promise<Unlock | undefined> {
    const server = net.createServer((socket) => socket.destroy());
    try {
      await once(server.listen({ path: this.socket, exclusive: true }), 'listening');
      server.on('error', () => undefined);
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
  private async lockInStateFolder(lease: Lease): Promise<Unlock | undefined> {
    const { folder: lock, site } = this;
    const bid = join(lease.folder, 'lock');
    fs.mkdirSync(join(bid, lease.id), { recursive: true });
    try {
      fs.renameSync(bid, lock);
      return () => unlockFolder(lock, bid, lease.id);
    } catch (error) {
      if (!hasCode(error, 'ENOTEMPTY', 'EEXIST')) throw error;
    }
    for (const owner of new DiskTree(lock).list('')) {
      // With the kernel's lock ours, a live owner is in another container, where its process id means nothing here.
      const isAlive =
        process.platform === 'linux'
          ? (await askLease(site.stateDir, owner)) === 'alive'
          : await isLeaseAlive(site.stateDir, owner);
      if (!isAlive || owner === lease.id) fs.rmSync(join(lock, owner), { recursive: true, force: true });
    }
    return undefined;
  }
}

/** Never throws: the work is done, and a cleaner may have taken any of these folders. */
function unlockFolder(lock: string, bid: string, id: string): void {
  try {
    if (fs.existsSync(join(lock, id))) fs.renameSync(lock, bid);
  } catch {
    fs.rmdir(join(lock, id), () => undefined);
  }
}

/** Asks rather than listens, since Node warns of a leak at a signal's eleventh listener. */
function waitFor(turn: Promise<unknown>, check: () => Promise<void>): Promise<unknown> {
  let timer: NodeJS.Timeout;
  return new Promise((resolve, reject) => {
    timer = setInterval(() => void check().catch(reject), MAX_PAUSE_MS);
    void turn.then(resolve);
  }).finally(() => clearInterval(timer));
}
