import fs from 'node:fs';
import { findLiveThread } from '../../cell/watchdog/memory.js';
import { listMappings } from '../../cell/watchdog/nameless.js';
import { createPace } from '../../files/pace.js';
import { listIds } from '../../sandbox/processes.js';

/** A shared mapping that can write, with the inode of its file. */
const MAPPING = /^\S+ .w.s \S+ \S+ (\d+) /gm;

/** By inode. */
export interface OpenFiles {
  /** Each with a stamp that moves as it is written. */
  written: Map<number, string>;
  mapped: Set<number>;
}

/**
 * The files through which processes could write with no event. A tool can hide one from this, and so keep a write from
 * landing, but not make one land unchecked.
 */
export async function findOpenFiles(processes: string[]): Promise<OpenFiles> {
  const pace = createPace();
  const found: OpenFiles = { written: new Map(), mapped: new Set() };
  for (const folder of processes.map(findLiveThread)) {
    for await (const [, ino] of listMappings(folder, pace, MAPPING, 's ')) found.mapped.add(Number(ino));
    for (const link of listIds(`${folder}/fd`).map((fd) => `${folder}/fd/${fd}`)) {
      try {
        // The link's own mode tells how the file was opened.
        const stats = fs.lstatSync(link).mode & 0o200 ? fs.statSync(link) : undefined;
        if (stats?.isFile()) found.written.set(stats.ino, stampOf(stats));
      } catch {
        // It has been closed.
      }
      await pace();
    }
  }
  return found;
}

export function stampOf({ size, mtimeMs }: { size: number; mtimeMs: number }): string {
  return `${size}:${mtimeMs}`;
}
