import fs from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { isShortage } from '../base/errors.js';
import { MIB } from '../base/limits.js';
import { DiskTree } from '../files/disk-tree.js';

const HOUR_MS = 3_600_000;
const MAX_UNUSED_MS = 30 * 24 * HOUR_MS;
const MAX_BYTES = 10_240 * MIB;

/** It is part of each entry's name too, so no release reads an entry that it does not know. */
export const CACHE_VERSION = 1;
export const MANIFEST = 'manifest.json';

const manifestSchema = z.object({
  version: z.literal(CACHE_VERSION),
  /** Of the entry's `files`, by which one that a cleaner or a power cut has been at is known. */
  paths: z.int(),
  bytes: z.int(),
  /** The interpreter's own packages that met a requirement, by their folders of metadata. */
  reliesOn: z.array(z.string()),
  /** Whether it has another version of one of the interpreter's own. */
  replacesOwn: z.boolean(),
});

/** Written last. An entry without one is not complete. */
export type Manifest = z.output<typeof manifestSchema>;

export function readManifest(entry: string): Manifest | undefined {
  try {
    return manifestSchema.parse(JSON.parse(fs.readFileSync(join(entry, MANIFEST), 'utf8')));
  } catch (error) {
    if (isShortage(error)) throw error;
    return undefined;
  }
}

/** An entry's time is that of its last use. Returns false if it is gone. */
export function markUsed(entry: string): boolean {
  const stats = fs.existsSync(join(entry, MANIFEST)) ? fs.statSync(entry, { throwIfNoEntry: false }) : undefined;
  if (stats && Date.now() - stats.mtimeMs > 60_000) fs.utimesSync(entry, new Date(), new Date());
  return stats !== undefined;
}

/** The entries that are too old, or do not fit beside later ones. One that was used in the last hour may be in use. */
export function listSurplusEntries(stateDir: string): string[] {
  const cache = new DiskTree(join(stateDir, 'packages'));
  const entries = cache.list('').filter((name) => /^[0-9a-f]{32}$/.test(name));
  const aged = entries.map((name) => ({ name, ageMs: Date.now() - (cache.stat(name)?.mtimeMs ?? Date.now()) }));
  let bytes = 0;
  return aged
    .sort((left, right) => left.ageMs - right.ageMs)
    .flatMap(({ name, ageMs }) => {
      const size = readManifest(cache.locate(name))?.bytes;
      const isKept = ageMs < HOUR_MS || (size !== undefined && ageMs < MAX_UNUSED_MS && bytes + size <= MAX_BYTES);
      if (isKept) bytes += size ?? 0;
      return isKept ? [] : cache.locate(name);
    });
}
