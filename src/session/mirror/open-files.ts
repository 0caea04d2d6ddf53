import fs from 'node:fs';
import { createPace } from '../../files/pace.js';
import { findLiveThread } from '../../cell/watchdog/memory.js';
import { listMappings } from '../../cell/watchdog/nameless.js';
import { listIds } from '../../sandbox/processes.js';

/** A shared mapping, with the inode of its file. */
const MAPPING = /^\S+ ...s \S+ \S+ (\d+) /gm;

/** By inode. */
export interface OpenFiles {
  written: Set<number>;
  mapped: Set<number>;
}

/**
 * The files through which processes could write with no event. A tool can hide one from this, and so keep a write from
 * landing, but not make one land unchecked.
 */
export async function findOpenFiles(processes: string[]): Promise<OpenFiles> {
  const pace = createPace();
  const found: OpenFiles = { written: new Set(), mapped: new Set() };
  for (const folder of processes.map(findLiveThread)) {
    for await (const [, ino] of listMappings(folder, pace, MAPPING, 's ')) found.mapped.add(Number(ino));
    for (const fd of listIds(`${folder}/fd`)) {
      try {
        // The link's own mode tells how the file was opened.
        if (fs.lstatSync(`${folder}/fd/${fd}`).mode & 0o200) found.written.add(fs.statSync(`${folder}/fd/${fd}`).ino);
      } catch {
        // It has been closed.
      }
      await pace();
    }
  }
  return found;
}
