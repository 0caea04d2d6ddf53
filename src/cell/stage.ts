import type { Lifetime } from '../base/lifetime.js';
import type { ChangeSet } from '../files/change-set.js';
import type { Tree } from '../files/tree.js';
import type { View } from '../sandbox/backend.js';

/** Keeps one call's writes off the real directory until the call has ended. `workspace/staging` has the kinds. */
export interface Stage {
  /** It may change in `begin`, if the staging `moves`. */
  readonly view: View;
  /** Called once the cell has started, with the path at which the host can reach the cell's own view. */
  attach?(mounted: string): void;
  /** False once a cell that started on this stage would no longer see the sandbox, or could not write. */
  isIntact(): boolean;
  /** Called just before the job. `workingDir` is where the cell would see the sandbox, should the stage not move. */
  begin(snapshot: Snapshot, workingDir: string): Promise<void>;
  /** Called as the job is handed over. From here on only `collect` can tell what the stage holds. */
  markStarted?(): void;
  /** Whether a second stage like this one would cost a large copy. */
  isCostly?(): boolean;
  /** Called now and then while the cell runs. */
  observe?(): Promise<void>;
  /** Everything that the call touched, changed or not, down to a path that `isTooDeep`. The cell must be dead. */
  collect(): Promise<ChangeSet>;
  /** Does its work after the current turn of the event loop, so that the call's result goes first. */
  dispose(): Promise<void>;
}

/** How a call will be staged. Two with the same key can use each other's stages, and so each other's spares. */
export interface Staging {
  mode: 'overlay' | 'copy' | null;
  key: string;
  /** Its stages get another path as they begin, so a cell that has been started must be ready by then. */
  moves?: boolean;
  /** Ends when stages made from this are of no more use. */
  lifetime?: Lifetime;
  /** Whether the last call's stage is on its way back, and a second one would cost a large copy. */
  isAwaited?(): boolean;
  create(): Promise<Stage>;
}

/** The files that a call starts from: the directory, or a draft's picture of it. */
export interface Snapshot {
  open(): Tree;
  /** What a draft lays over the directory. Absent while there is nothing to lay. */
  layer?: {
    /** Builds the layer as a folder for an overlay, unless the one that it built before is still whole. */
    build(mknod: string): Promise<string>;
    lifetime: Lifetime;
  };
}
