import fs from 'node:fs';
import { join } from 'node:path';
import { findDescriptors } from '../files/descriptors.js';
import { DiskTree } from '../files/disk-tree.js';
import { processOf } from './lease.js';

/** Says who listens on an abstract socket. */
export async function nameListener(name: string): Promise<string> {
  const line = fs
    .readFileSync('/proc/net/unix', 'utf8')
    .split('\n')
    .find((each) => each.includes(` @${name.slice(1)}`));
  const socket = `socket:[${line?.split(/ +/)[6] ?? ''}]`;
  const [holder] = await findDescriptors((target) => target === socket);
  return holder ? `process ${holder.pid}` : 'a process of another user or container';
}

/** Says whose name a lock folder holds. */
export function nameOwner(lock: string, stateDir: string): string {
  const [id] = new DiskTree(lock).list('');
  return id ? `process ${processOf(id)}, the host of "${join(stateDir, 'hosts', id)}"` : 'another host';
}
