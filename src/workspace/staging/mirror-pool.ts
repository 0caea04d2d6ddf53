import fs from 'node:fs';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { isTreePath } from '../../files/paths.js';
import { removeTree } from '../../files/remove-tree.js';
import type { Lease } from '../../state/lease.js';
import { keyOf } from '../../state/state-folder.js';
import { createFeedHelper } from './change-feed.js';
import { Mirror } from './mirror.js';
import type { Pair } from './mirror-index.js';

const MAX_IDLE = 16;
/** A parked mirror is a cache: one that another release wrote is thrown away, not migrated. */
const INDEX_FILE = 'index-1';

/** Mirrors between calls. When the pool closes it parks one for each directory, for any later executor to adopt. */
export class MirrorPool {
  private idle: Mirror[] = [];
  private readonly helper = createFeedHelper();
  /** Mirrors on their way back, which are worth waiting for: a new one means copying everything. */
  private readonly returning = new Map<Promise<boolean>, Mirror>();

  constructor(
    private readonly stateDir: string,
    private readonly lease: Lease,
  ) {}

  async take(sandboxDir: string): Promise<Mirror> {
    for (;;) {
      const index = this.idle.findLastIndex((mirror) => mirror.sandboxDir === sandboxDir);
      if (index >= 0) return this.idle.splice(index, 1)[0] as Mirror;
      const coming = [...this.returning]
        .filter(([, each]) => each.sandboxDir === sandboxDir)
        .map(([promise]) => promise);
      if (coming.length === 0) return this.adopt(sandboxDir);
      await Promise.race(coming);
    }
  }

  awaitsLarge(sandboxDir: string): boolean {
    return [...this.returning.values()].some((mirror) => mirror.sandboxDir === sandboxDir && mirror.isLarge);
  }

  /** A mirror that cannot be made clean is destroyed. */
  async give(mirror: Mirror, clean: () => Promise<boolean>): Promise<void> {
    const returned: Promise<boolean> = clean()
      .catch(() => false)
      .then((isClean) => {
        if (isClean) this.idle.push(mirror);
        this.returning.delete(returned);
        return isClean;
      });
    this.returning.set(returned, mirror);
    const surplus = (await returned) ? this.idle.splice(0, this.idle.length - MAX_IDLE) : [mirror];
    await destroy(surplus);
  }

  async drop(sandboxDir: string): Promise<void> {
    await Promise.all(this.returning.keys());
    const dropped = this.idle.filter((mirror) => mirror.sandboxDir === sandboxDir);
    this.idle = this.idle.filter((mirror) => !dropped.includes(mirror));
    await destroy(dropped);
  }

  async close(isWorthKeeping: (sandboxDir: string) => boolean): Promise<void> {
    for (const { folder, sandboxDir, index } of this.idle.splice(0).sort((a, b) => b.index.size - a.index.size)) {
      if (index.size === 0 || !isWorthKeeping(sandboxDir) || fs.existsSync(this.parkingOf(sandboxDir))) continue;
      try {
        fs.writeFileSync(join(folder, INDEX_FILE), serialize(index.pairs));
        fs.renameSync(folder, this.parkingOf(sandboxDir));
      } catch {
        // The disk is full, or another host parked first. The mirror goes with the lease.
      }
    }
    await this.helper.stop();
  }

  private async adopt(sandboxDir: string): Promise<Mirror> {
    const folder = this.lease.name('mirror');
    try {
      fs.renameSync(this.parkingOf(sandboxDir), folder);
      const index = deserialize(fs.readFileSync(join(folder, INDEX_FILE))) as Map<string, Pair>;
      // Its first `sync` checks the copy against the index.
      if ([...index].every(([path, { source, copy }]) => isTreePath(path) && source.type === copy.type))
        return new Mirror(folder, sandboxDir, this.helper, index);
    } catch {
      // None is parked, or its index is damaged.
    }
    await removeTree(folder);
    return new Mirror(folder, sandboxDir, this.helper);
  }

  private parkingOf(sandboxDir: string): string {
    return join(this.stateDir, 'mirrors', keyOf(sandboxDir));
  }
}

async function destroy(mirrors: Mirror[]): Promise<void> {
  for (const mirror of mirrors) {
    mirror.close();
    await removeTree(mirror.folder);
  }
}
