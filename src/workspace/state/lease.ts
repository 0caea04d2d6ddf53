import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { join } from 'node:path';
import { hasCode } from '../../tool/errors.js';
import { removeTree } from '../tree/remove-tree.js';

/**
 * A folder in the state folder for what lasts only as long as its holder: cells, stages, drafts. The holder listens
 * on a socket in it. The kernel closes that when the process dies, and unlike a process id it means the same in every
 * container that shares the folder.
 */
export class Lease {
  private count = 0;

  private constructor(
    readonly id: string,
    readonly folder: string,
    private readonly beacon: { server: net.Server; address: Address },
  ) {}

  static async take(stateDir: string): Promise<Lease> {
    const id = randomBytes(6).toString('hex');
    const folder = join(stateDir, 'hosts', id);
    // The folder gets its name only once the socket listens, or a sweep could take it for a dead host's.
    fs.mkdirSync(`${folder}.new`, { recursive: true, mode: 0o700 });
    const address = openAddress(`${folder}.new`);
    const server = net.createServer((socket) => socket.destroy()).unref();
    try {
      await once(server.listen({ path: address.path, exclusive: true }), 'listening');
    } catch (error) {
      address.close();
      await removeTree(`${folder}.new`);
      throw new Error(`Cannot make a socket in "${stateDir}"; set stateDir to a local folder.`, { cause: error });
    }
    server.on('error', () => undefined);
    fs.renameSync(`${folder}.new`, folder);
    return new Lease(id, folder, { server, address });
  }

  /** A path in the lease that nothing has used. */
  name(kind: string): string {
    return join(this.folder, `${kind}${++this.count}`);
  }

  async release(): Promise<void> {
    try {
      await removeTree(this.folder);
    } finally {
      this.beacon.server.close();
      this.beacon.address.close();
    }
  }
}

export async function isLeaseAlive(stateDir: string, id: string): Promise<boolean> {
  let address: Address | undefined;
  try {
    address = openAddress(join(stateDir, 'hosts', id));
    const socket = net.connect(address.path);
    await once(socket, 'connect');
    socket.destroy();
    return true;
  } catch (error) {
    return !hasCode(error, 'ECONNREFUSED', 'ENOENT');
  } finally {
    address?.close();
  }
}

interface Address {
  path: string;
  close(): void;
}

/** A socket's path may be about a hundred bytes long. Linux can name any folder briefly, by its descriptor. */
function openAddress(folder: string): Address {
  if (process.platform !== 'linux') return { path: join(folder, 'alive'), close: () => undefined };
  const fd = fs.openSync(folder, 'r');
  return { path: `/proc/self/fd/${fd}/alive`, close: () => fs.closeSync(fd) };
}
