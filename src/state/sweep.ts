import fs from 'node:fs';
import { basename, join } from 'node:path';
import { DiskTree } from '../files/disk-tree.js';
import { removeTree } from '../files/remove-tree.js';
import { isLeaseAlive, type Lease } from './lease.js';
import { listSurplusEntries } from './package-cache.js';
import { clearIfAbandoned, isPlace } from './stand-ins.js';

export const TEMPORARY_PREFIX = 'inline-tool-sandbox';

const TEMPORARY_NOTE = 'temporary-sandbox';
const UNFINISHED_LEASE_MS = 60_000;
const PARKED_MIRROR_MS = 7 * 24 * 3_600_000;
const MAX_PARKED_MIRRORS = 8;

/** Removes what dead hosts left in a state folder, and the mirrors and packages that nobody came back for. */
export async function sweep(stateDir: string): Promise<void> {
  const hosts = new DiskTree(join(stateDir, 'hosts'));
  const living = new Set<string>();
  for (const name of hosts.list('').filter((each) => /^[0-9a-f]{12}(\.new)?$/.test(each))) {
    const isDead = name.endsWith('.new')
      ? ageOf(hosts, name) > UNFINISHED_LEASE_MS
      : !(await isLeaseAlive(stateDir, name));
    if (!isDead) {
      living.add(name);
      continue;
    }
    const sandbox = hosts.stat(`${name}/${TEMPORARY_NOTE}`)?.target;
    if (sandbox && basename(sandbox).startsWith(TEMPORARY_PREFIX)) await tryToRemove(sandbox);
    await tryToRemove(hosts.locate(name));
  }

  const mirrors = new DiskTree(join(stateDir, 'mirrors'));
  const names = mirrors.list('');
  for (const name of names.filter(isPlace)) await clearIfAbandoned(stateDir, mirrors.locate(name), living);
  const parked = names.filter((name) => /^[0-9a-f]{32}$/.test(name));
  const newestFirst = parked.map((name) => ({ name, ageMs: ageOf(mirrors, name) })).sort((a, b) => a.ageMs - b.ageMs);
  for (const [rank, { name, ageMs }] of newestFirst.entries()) {
    if (rank >= MAX_PARKED_MIRRORS || ageMs >= PARKED_MIRROR_MS) await discard(mirrors.locate(name), stateDir);
  }
  await sweepPackages(stateDir);
}

export async function sweepPackages(stateDir: string): Promise<void> {
  for (const entry of listSurplusEntries(stateDir)) await discard(entry, stateDir);
}

/** It is moved first, so that no executor adopts a folder that is half gone. */
async function discard(folder: string, stateDir: string): Promise<void> {
  const doomed = join(stateDir, 'hosts', `${basename(folder).slice(0, 12)}.new`);
  await fs.promises.rename(folder, doomed).then(
    () => tryToRemove(doomed),
    () => undefined,
  );
}

/** Has a later sweep remove a temporary sandbox, should its host die. */
export function noteTemporarySandbox(lease: Lease, sandboxDir: string): void {
  fs.symlinkSync(sandboxDir, join(lease.folder, TEMPORARY_NOTE));
}

function ageOf(tree: DiskTree, name: string): number {
  return Date.now() - (tree.stat(name)?.mtimeMs ?? Date.now());
}

/** Another sweep may be at the same folder. What stays is taken by the next. */
async function tryToRemove(folder: string): Promise<void> {
  await removeTree(folder).catch(() => undefined);
}
