import fs from 'node:fs';
import { CAPS } from '../../base/limits.js';
import type { AnchoredTree } from '../../files/anchored-tree.js';
import { isTooDeep, refuseTooManyChanges } from '../../files/change-set.js';
import type { Entry } from '../../files/entry.js';
import { hashOpenFile } from '../../files/file-bytes.js';
import { EVERYTHING } from '../../workspace/staging/change-feed.js';
import { type Mirror, walkFrom } from '../../workspace/staging/mirror.js';
import type { OpenFiles } from './open-files.js';

/** A second write within this time of the last may leave a file's times as they were. */
export const SAME_TIME_MS = 20;

/** Files that can change with no event, and by what a change shows. */
export type Watched = Map<string, 'times' | 'bytes'>;

export interface Survey {
  /** What differs from the index, as it was seen. */
  touched: Map<string, Entry | undefined>;
  watched: Watched;
}

/** Compares a live mirror with its index, at and below `paths`. `before` is what the last survey watched. */
export async function survey(
  mirror: Mirror,
  copy: AnchoredTree,
  paths: readonly string[],
  open: OpenFiles,
  before: Watched,
): Promise<Survey> {
  const { index } = mirror;
  const tops = index.findTops(paths);
  const { touched, watched }: Survey = { touched: new Map(), watched: new Map() };
  const [seen, nowMs] = [new Set<string>(), Date.now()];
  const newLinks = new Set<number>();
  await walkFrom(copy, tops, async (path, entry) => {
    const known = index.get(path)?.copy;
    seen.add(path);
    if (entry.type === 'file') {
      const { ino, nlink, ctimeMs } = entry;
      // Some file systems keep whole seconds.
      const isRecent = ctimeMs > nowMs - (ctimeMs % 1000 === 0 ? 2000 : SAME_TIME_MS);
      if (open.mapped.has(ino) || isRecent) watched.set(path, 'bytes');
      else if (open.written.has(ino) || nlink > 1) watched.set(path, 'times');
      if (nlink > 1 && (ino !== known?.ino || nlink > known.nlink)) newLinks.add(ino);
    }
    // The first write to a copy always moves its times, but on a tmpfs, where every copy has a digest.
    const isDoubted =
      known?.sha256 &&
      entry.mode & 0o400 &&
      (mirror.isOnTmpfs || [before, watched].some((each) => each.get(path) === 'bytes'));
    if (mirror.isTouched(path, entry) || (isDoubted && (await hashIn(copy, path)) !== known.sha256))
      touched.set(path, entry);
    if (touched.size > 2 * CAPS.changedFiles) throw refuseTooManyChanges();
    return known !== undefined || !isTooDeep({ path });
  });
  // Nothing says where a file's other names are.
  if (newLinks.size > 0 && !tops.includes('')) return survey(mirror, copy, EVERYTHING, open, before);
  for (const path of index.listFrom(tops)) if (!seen.has(path)) touched.set(path, undefined);
  return { touched, watched };
}

async function hashIn(copy: AnchoredTree, path: string): Promise<string | undefined> {
  const fd = copy.openFile(path, 'O_RDONLY');
  return fd === undefined ? undefined : hashOpenFile(fd).finally(() => fs.closeSync(fd));
}
