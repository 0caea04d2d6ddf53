import fs from 'node:fs';
import { join } from 'node:path';
import { hasCode } from '../base/errors.js';
import { DiskTree } from '../files/disk-tree.js';
import { removeTree } from '../files/remove-tree.js';
import { walk } from '../files/tree.js';
import type { RuntimeFolder } from '../sandbox/runtime-folder.js';
import { DirectoryLock } from '../state/lock.js';
import { CACHE_VERSION, MANIFEST, type Manifest, markUsed, readManifest } from '../state/package-cache.js';
import { keyOf } from '../state/state-folder.js';
import { sweepPackages } from '../state/sweep.js';

/** One installed list. */
export interface CacheEntry extends Pick<Manifest, 'replacesOwn'> {
  /** All that a cell is shown of it. */
  files: string;
}

/** Leaves the installed files at the path that it is given, on the cache's file system. */
export type Install = (files: string) => Promise<Pick<Manifest, 'reliesOn' | 'replacesOwn'>>;

interface Site {
  stateDir: string;
  runtime: RuntimeFolder;
  signal?: AbortSignal;
}

/** The entry for all that `identity` says. Whoever finds it missing installs it, and the others wait for that. */
export async function provideEntry(identity: unknown, site: Site, install: Install): Promise<CacheEntry> {
  const { stateDir, runtime, signal } = site;
  const folder = join(stateDir, 'packages', keyOf(JSON.stringify([CACHE_VERSION, identity])));
  const toEntry = ({ replacesOwn }: Manifest): CacheEntry => ({ files: join(folder, 'files'), replacesOwn });
  const find = async (): Promise<Manifest | undefined> => {
    // Its files are counted once for each runtime, and again after each install.
    const stamp = markUsed(folder) && fs.statSync(join(folder, MANIFEST), { throwIfNoEntry: false })?.ctimeMs;
    const manifest = stamp ? await runtime.once(`${folder}:${stamp}`, () => checkEntry(folder)) : undefined;
    return manifest?.reliesOn.every((path) => fs.existsSync(path)) ? manifest : undefined;
  };
  const found = await find();
  if (found) return toEntry(found);

  const manifest = await whileLocked(folder, site, async () => (await find()) ?? fillEntry(folder, runtime, install));
  if (!signal?.aborted) await sweepPackages(stateDir);
  return toEntry(manifest);
}

async function checkEntry(folder: string): Promise<Manifest | undefined> {
  const manifest = readManifest(folder);
  const { paths, bytes } = await measure(join(folder, 'files'));
  return manifest?.paths === paths && manifest.bytes === bytes ? manifest : undefined;
}

/** The work is done in the host's lease, which a sweep takes should the host die. */
async function fillEntry(folder: string, { lease }: RuntimeFolder, install: Install): Promise<Manifest> {
  const [fresh, damaged, files] = [lease.name('packages'), lease.name('packages'), join(folder, 'files')];
  try {
    const facts = await install(fresh);
    const manifest: Manifest = { version: CACHE_VERSION, ...(await measure(fresh)), ...facts };
    fs.rmSync(join(folder, MANIFEST), { force: true });
    if (fs.existsSync(files)) fs.renameSync(files, damaged);
    fs.renameSync(fresh, files);
    fs.writeFileSync(fresh, JSON.stringify(manifest));
    fs.renameSync(fresh, join(folder, MANIFEST));
    return manifest;
  } finally {
    await Promise.all([fresh, damaged].map(removeTree));
  }
}

async function whileLocked<T>(folder: string, { stateDir, runtime, signal }: Site, work: () => Promise<T>): Promise<T> {
  const lock = new DirectoryLock({ sandboxDir: folder, stateDir, journalDir: folder });
  const progress = { hasEntered: false };
  const prepare = (): Promise<RuntimeFolder['lease']> => {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    return Promise.resolve(runtime.lease);
  };
  for (let waits = 1; ; waits++) {
    try {
      return await lock.run(prepare, () => ((progress.hasEntered = true), work()), signal);
    } catch (error) {
      // An install may take longer than the lock's patience, and a sweep may take the folder of one that failed.
      if (progress.hasEntered || waits > 3 || !hasCode(error, 'conflict', 'ENOENT')) throw error;
    }
  }
}

async function measure(folder: string): Promise<Pick<Manifest, 'paths' | 'bytes'>> {
  const total = { paths: 0, bytes: 0 };
  await walk(new DiskTree(folder, false), '', (_, { type, size }) => {
    total.paths++;
    if (type === 'file') total.bytes += size;
    return true;
  });
  return total;
}
