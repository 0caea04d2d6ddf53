import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { hasCode } from '../base/errors.js';
import { removeTree } from '../files/remove-tree.js';
import { createLeaseId, isLeaseAlive, type Lease } from './lease.js';
import { keyOf } from './state-folder.js';

// Each directory has a place in `mirrors/`, and its lasting path is its own name in that place. The place is one of:
// - nothing, between calls;
// - a folder with a call's copy, and a tag that names the lease of its host. A rename succeeds only onto a missing or
//   empty folder, so one call has it at a time;
// - a link to the directory's parent, for calls that read the directory itself. Any copy takes its place.

const TAG = /^([0-9a-f]{12})\.tag\d*$/;
const MAX_ATTEMPTS = 3;

/** One copy's hold on a lasting path. */
export interface Claim {
  root: string;
  /** False if a cleaner has been there. What is at the path may then be anyone's. */
  holds(): boolean;
  /** Moves the copy back before it returns. Resolves to whether it could. */
  release(): Promise<boolean>;
}

/** Gives a directory's stand-in the same path in every call and every host, since programs store absolute paths. */
export class StandIns {
  /** This host's calls that read each directory through a link, by place. */
  private readonly readers = new Map<string, { count: number; link: string }>();

  constructor(
    private readonly stateDir: string,
    private readonly lease: Lease,
  ) {}

  locate(sandboxDir: string): string {
    return join(this.stateDir, 'mirrors', `at-${keyOf(sandboxDir)}`, basename(sandboxDir));
  }

  /** Moves `holder`, the folder around a copy, to the directory's place. Gives nothing while another call has that. */
  async claim(sandboxDir: string, holder: string): Promise<Claim | undefined> {
    const root = this.locate(sandboxDir);
    const place = dirname(root);
    const tag = `${this.lease.id}.${basename(this.lease.name('tag'))}`;
    fs.closeSync(fs.openSync(join(holder, tag), 'w'));
    if (!(await this.occupy(place, holder))) {
      fs.rmSync(join(holder, tag), { force: true });
      return undefined;
    }
    const holds = (): boolean => fs.existsSync(join(place, tag));
    const release = async (): Promise<boolean> => {
      const isBack = holds() && attempt(() => fs.renameSync(place, holder));
      attempt(() => fs.unlinkSync(join(isBack ? holder : place, tag)));
      if (!isBack) await clearIfAbandoned(this.stateDir, place);
      return isBack;
    };
    return { root, holds, release };
  }

  /** Has the lasting path lead to the directory itself, unless a copy is there, until the returned function is called. */
  async redirect(sandboxDir: string): Promise<() => void> {
    const place = dirname(this.locate(sandboxDir));
    const readers = this.readers.get(place) ?? { count: 0, link: this.lease.name('parent') };
    this.readers.set(place, readers);
    // By way of the lease, so that a dead host's link leads nowhere, and a sweep can tell.
    if (readers.count++ === 0) attempt(() => fs.symlinkSync(dirname(sandboxDir), readers.link));
    const link = (): boolean => attempt(() => fs.symlinkSync(readers.link, place));
    if (!link() && (await clearIfAbandoned(this.stateDir, place, new Set([this.lease.id])))) link();
    return () => {
      if (--readers.count > 0) return;
      this.readers.delete(place);
      attempt(() => fs.readlinkSync(place) === readers.link && fs.unlinkSync(place));
      attempt(() => fs.unlinkSync(readers.link));
    };
  }

  private async occupy(place: string, holder: string): Promise<boolean> {
    for (let attempts = 0; attempts < MAX_ATTEMPTS; attempts++) {
      try {
        fs.renameSync(holder, place);
        return true;
      } catch (error) {
        if (!hasCode(error, 'ENOTDIR', 'ENOENT', 'ENOTEMPTY', 'EEXIST')) throw error;
        // Unlinking cannot take a folder that another host has just moved there.
        if (hasCode(error, 'ENOTDIR')) attempt(() => fs.unlinkSync(place));
        else if (hasCode(error, 'ENOENT')) fs.mkdirSync(dirname(place), { recursive: true, mode: 0o700 });
        else if (!(await clearIfAbandoned(this.stateDir, place, new Set([this.lease.id])))) return false;
      }
    }
    return false;
  }
}

export function isPlace(name: string): boolean {
  return /^at-[0-9a-f]{32}$/.test(name);
}

/** Returns whether a place is free, after removing what no live host holds there. `living` are leases known to live. */
export async function clearIfAbandoned(stateDir: string, place: string, living = new Set<string>()): Promise<boolean> {
  const stats = fs.lstatSync(place, { throwIfNoEntry: false });
  if (!stats) return true;
  if (!stats.isDirectory()) return !fs.existsSync(place) && attempt(() => fs.unlinkSync(place));
  const tags = listTags(place);
  if (!tags) return !fs.existsSync(place);
  for (const tag of tags) {
    const owner = tag.slice(0, 12);
    if (living.has(owner) || (await isLeaseAlive(stateDir, owner))) return false;
  }
  // Another host may have cleared it meanwhile, and moved its own copy there. So this one puts in a tag of its own,
  // and goes on only if no other has come.
  const id = createLeaseId();
  const own = `${id}.tag`;
  const doomed = join(stateDir, 'hosts', `${id}.new`);
  // A link that has come meanwhile leads to the user's own folders.
  if (!attempt(() => createInside(place, own))) return !fs.existsSync(place);
  const now = listTags(place);
  const isAlone = now?.includes(own) && now.every((tag) => tag === own || tags.includes(tag));
  if (!isAlone || !attempt(() => fs.renameSync(place, doomed))) {
    attempt(() => fs.unlinkSync(join(place, own)));
    return false;
  }
  // What stays is taken by a later sweep.
  await removeTree(doomed).catch(() => undefined);
  return true;
}

function createInside(folder: string, name: string): void {
  const fd = fs.openSync(folder, fs.constants.O_DIRECTORY | fs.constants.O_NOFOLLOW);
  try {
    fs.writeFileSync(`/proc/self/fd/${fd}/${name}`, '');
  } finally {
    fs.closeSync(fd);
  }
}

function listTags(place: string): string[] | undefined {
  try {
    return fs.readdirSync(place).filter((name) => TAG.test(name));
  } catch {
    return undefined;
  }
}

/** Other hosts and cleaners work on the same names, so any step can fail. */
function attempt(step: () => unknown): boolean {
  try {
    step();
    return true;
  } catch {
    return false;
  }
}
