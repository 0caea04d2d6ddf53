import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { join } from 'node:path';
import { hasCode } from '../base/errors.js';
import { removeTree } from '../files/remove-tree.js';
import { type Address, openAddress, SOCKET_NAME } from './socket-address.js';

/** The folders of the leases that this thread holds. Asking their sockets would be a tenth of opening a context. */
const held = new Set<string>();

/**
 * A folder in the state folder for what lasts only as long as its holder: cells, stages, drafts. The holder listens
 * on a socket in it. The kernel closes that when the process dies, and unlike a process id it means the same in every
 * container that shares the folder. The id starts with the process id, for when the socket cannot tell.
 */
export class Lease {
  private count = 0;
  private repairing?: Promise<void>;
  private isReleased = false;

  private constructor(
    readonly id: string,
    readonly folder: string,
    private stopListening?: () => void,
  ) {}

  static async take(stateDir: string): Promise<Lease> {
    const id = createLeaseId();
    const folder = join(stateDir, 'hosts', id);
    try {
      // The folder gets its name only once the socket listens, or a sweep could take it for a dead host's.
      const stopListening = await listenIn(`${folder}.new`);
      fs.renameSync(`${folder}.new`, folder);
      held.add(folder);
      return new Lease(id, folder, stopListening);
    } catch (error) {
      await fs.promises.rmdir(`${folder}.new`).catch(() => undefined);
      if (hasCode(error, 'EMFILE', 'ENFILE', 'ENOSPC', 'EDQUOT')) throw error;
      throw new Error(`Cannot make a socket in "${stateDir}"; set stateDir to a local folder.`, { cause: error });
    }
  }

  /** A path in the lease that nothing has used. */
  name(kind: string): string {
    return join(this.folder, `${kind}${++this.count}`);
  }

  /** Makes the folder and its socket again, if someone deleted them. */
  async repair(): Promise<void> {
    if (!this.repairing && !this.isReleased && !(this.stopListening && fs.existsSync(join(this.folder, SOCKET_NAME)))) {
      this.stopListening?.();
      this.stopListening = undefined;
      this.repairing = listenIn(this.folder)
        .then((stop) => void (this.stopListening = stop))
        .finally(() => (this.repairing = undefined));
    }
    await this.repairing;
  }

  async release(): Promise<void> {
    this.isReleased = true;
    try {
      await this.repairing?.catch(() => undefined);
      await removeTree(this.folder);
    } finally {
      held.delete(this.folder);
      this.stopListening?.();
      this.stopListening = undefined;
    }
  }
}

/** What a lease's socket says of its holder. It is `unsure` if it is gone, or its answer has two meanings. */
export async function askLease(stateDir: string, id: string): Promise<'alive' | 'dead' | 'unsure'> {
  let address: Address | undefined;
  try {
    address = openAddress(join(stateDir, 'hosts', id));
    const socket = net.connect(address.path);
    await once(socket, 'connect');
    socket.destroy();
    return 'alive';
  } catch (error) {
    // A busy host's backlog fills up. Linux then says EAGAIN, but macOS says what it says of a dead host.
    if (hasCode(error, 'ECONNREFUSED')) return process.platform === 'linux' ? 'dead' : 'unsure';
    return hasCode(error, 'ENOENT') ? 'unsure' : 'alive';
  } finally {
    address?.close();
  }
}

export async function isLeaseAlive(stateDir: string, id: string): Promise<boolean> {
  if (held.has(join(stateDir, 'hosts', id))) return true;
  const answer = await askLease(stateDir, id);
  return answer === 'unsure' ? isRunning(processOf(id)) : answer === 'alive';
}

export function createLeaseId(): string {
  return process.pid.toString(16).padStart(6, '0') + randomBytes(3).toString('hex');
}

export function processOf(leaseId: string): number {
  return parseInt(leaseId.slice(0, 6), 16);
}

function isRunning(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch {
    // Another user's process is not the holder: a state folder has one user.
    return false;
  }
}

async function listenIn(folder: string): Promise<() => void> {
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  const address = openAddress(folder);
  const server = net.createServer((socket) => socket.destroy()).unref();
  try {
    await once(server.listen({ path: address.path, exclusive: true }), 'listening');
  } catch (error) {
    address.close();
    throw error;
  }
  server.on('error', () => undefined);
  return () => {
    server.close();
    address.close();
  };
}
