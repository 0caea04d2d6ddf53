import fs from 'node:fs';
import pLimit from 'p-limit';
import { Refusal } from '../../base/errors.js';
import type { Lifetime } from '../../base/lifetime.js';
import { remember } from '../../base/remember.js';
import type { Snapshot, Stage, Staging } from '../../cell/stage.js';
import type { Backend, OverlaySupport } from '../../sandbox/backend.js';
import type { Lease } from '../../state/lease.js';
import { StandIns } from '../../state/stand-ins.js';
import type { Workspace } from '../workspace.js';
import { CopyStage } from './copy-stage.js';
import { MirrorPool } from './mirror-pool.js';
import { OverlayStage } from './overlay-stage.js';
import { findMountObstacle, findTreeObstacle } from './overlay-survey.js';
import { createReadOnlyStage } from './read-only-stage.js';

const MAX_SURVEYS = 256;
/** Past this many unmounts in the queue, new overlays wait, so that a slow disk cannot use up the descriptors. */
const MAX_WAITING_UNMOUNTS = 64;

interface StageNeeds {
  writable: boolean;
  /** False where a cell cannot read the directory in place. */
  canShow: boolean;
  overlays?: OverlaySupport;
  backend: Backend;
  /** For a session. An overlay cannot follow the host's edits under a live process. */
  isLasting?: boolean;
}

/** Chooses and makes the stages of one executor in one state folder. */
export class StageFactory {
  private readonly mirrors: MirrorPool;
  private readonly standIns: StandIns;
  private readonly unmounts = pLimit(1);
  private readonly surveys = new Map<string, Promise<string | undefined>>();
  private readonly mountTrials = new Map<number, Promise<string | undefined>>();
  private readonly temporary = new Map<string, () => void>();

  constructor(
    stateDir: string,
    private readonly lease: Lease,
  ) {
    this.mirrors = new MirrorPool(stateDir, lease);
    this.standIns = new StandIns(stateDir, lease);
  }

  async choose(
    workspace: Workspace,
    snapshot: Snapshot,
    { writable, canShow, overlays, backend, isLasting }: StageNeeds,
  ): Promise<Staging> {
    const { sandboxDir, isTemporary, journalDir } = workspace.settings;
    const staging = isLasting ? 'copy' : workspace.settings.staging;
    const standIns = backend.followsRenames && this.standIns;
    await this.lease.repair();
    const root = statSandbox(sandboxDir);
    const lifetime = isTemporary ? this.follow(workspace) : undefined;
    // A replaced directory mostly has another inode, and so another key. A stage's pin tells for certain.
    const identity = [root.dev, root.ino, root.mode, root.uid, root.gid, sandboxDir].join(':');

    // Root's cell has no capabilities, so it could not read the private files of the directory's owner.
    const isForeign = process.geteuid?.() === 0 && root.uid !== 0;
    if (!writable && !snapshot.layer && !isForeign && canShow) {
      const view = { kind: 'bind', source: sandboxDir, writable } as const;
      // Only a directory with a history can hold a path that a call stored.
      const redirect =
        standIns && (async () => (fs.existsSync(journalDir) ? standIns.redirect(sandboxDir) : undefined));
      return {
        mode: null,
        key: `direct:${identity}`,
        lifetime,
        create: () => Promise.resolve(createReadOnlyStage(view, sandboxDir, redirect)),
      };
    }

    const obstacle =
      staging === 'copy' || (!writable && !snapshot.layer)
        ? 'not asked for'
        : await this.findObstacle(sandboxDir, `${root.birthtimeMs}:${identity}`, snapshot, overlays);
    if (obstacle === undefined) {
      const layer = await snapshot.layer?.build(overlays?.mknod ?? '');
      const lowers: [string, ...string[]] = layer ? [sandboxDir, layer] : [sandboxDir];
      const create = async (): Promise<Stage> => {
        if (!writable) return createReadOnlyStage({ kind: 'overlay', lowers }, sandboxDir);
        if (this.unmounts.pendingCount > MAX_WAITING_UNMOUNTS) await this.unmounts(() => undefined);
        return new OverlayStage(this.lease.name('stage'), lowers, this.unmounts);
      };
      const key = `overlay:${writable}:${identity}:${layer ?? ''}`;
      return { mode: 'overlay', key, lifetime: snapshot.layer?.lifetime ?? lifetime, create };
    }
    if (staging === 'overlay' && writable) {
      throw new Refusal({
        code: 'unavailable',
        message: `Overlay staging is unavailable for "${sandboxDir}": ${obstacle}.`,
        hint: "Open the context with staging: 'auto' or 'copy'.",
      });
    }
    const terms = { writable, standIns, announcesLinks: isLasting === true || backend.announcesLinks === true };
    const create = async (): Promise<Stage> => new CopyStage(await this.mirrors.take(sandboxDir), this.mirrors, terms);
    const isAwaited = (): boolean => this.mirrors.awaitsLarge(sandboxDir);
    return {
      mode: 'copy',
      moves: standIns !== undefined,
      isAwaited,
      key: `copy:${writable}:${identity}`,
      lifetime,
      create,
    };
  }

  /** An overlay fails so on a file whose owner has changed. The next call then looks at all owners again. */
  noteFailure(message: string, errno = ''): void {
    if (/EACCES|EPERM|EOVERFLOW|Permission denied|Value too large/.test(`${errno} ${message}`)) this.surveys.clear();
  }

  async close(): Promise<void> {
    for (const unfollow of this.temporary.values()) unfollow();
    await this.mirrors.close((sandboxDir) => !this.temporary.has(sandboxDir) && fs.existsSync(sandboxDir));
  }

  private async findObstacle(
    sandboxDir: string,
    identity: string,
    snapshot: Snapshot,
    overlays?: OverlaySupport,
  ): Promise<string | undefined> {
    if (!overlays) return 'overlays need the namespaces backend, or bubblewrap 0.11 or later';
    if (snapshot.layer && !overlays.mknod) return 'a draft needs the mknod program';
    if (this.surveys.size > MAX_SURVEYS) this.surveys.clear();
    return (
      findMountObstacle(sandboxDir) ??
      (await remember(this.surveys, identity, () => findTreeObstacle(sandboxDir))) ??
      (await remember(this.mountTrials, fs.statSync(sandboxDir).dev, () => this.tryMount(sandboxDir, overlays)))
    );
  }

  /** Returns what keeps an overlay from being laid over a folder. */
  async tryMount(sandboxDir: string, overlays: OverlaySupport): Promise<string | undefined> {
    const stage = new OverlayStage(this.lease.name('trial'), [sandboxDir], this.unmounts);
    try {
      return await overlays.tryMount(stage.view);
    } finally {
      await stage.dispose();
    }
  }

  /** A temporary sandbox's mirrors go when it does. */
  private follow({ settings: { sandboxDir }, lifetime }: Workspace): Lifetime {
    if (!this.temporary.has(sandboxDir)) {
      const unfollow = lifetime.onEnd(async () => {
        await this.mirrors.drop(sandboxDir);
        this.temporary.delete(sandboxDir);
      });
      this.temporary.set(sandboxDir, unfollow);
    }
    return lifetime;
  }
}

function statSandbox(sandboxDir: string): fs.Stats {
  const root = fs.lstatSync(sandboxDir, { throwIfNoEntry: false });
  if (root?.isDirectory()) return root;
  throw new Refusal({
    code: 'unavailable',
    message: `The sandbox "${sandboxDir}" is no longer a directory.`,
    hint: 'Put it back, or open a new context.',
  });
}
