import type { Change, ChangeSet } from '../change-set.js';
import type { Base } from '../target.js';
import { Pin } from './pin.js';

/** What a cell is to see as the sandbox. */
export type View =
  | { kind: 'bind'; source: string; writable: boolean }
  /** `lowers` go from the bottom up. */
  | { kind: 'overlay'; lowers: string[]; upper?: { folder: string; work: string } };

/** Keeps one call's writes off the real directory until the call has ended. */
export interface Stage {
  readonly view: View;
  /** Called once the cell has started, with the path at which the host can reach the cell's own view. */
  attach?(mounted: string): void;
  /** False once a cell that started on this stage would no longer see the sandbox, or could not write. */
  isIntact(): boolean;
  /** Called just before the job. `workingDir` is where the cell sees the sandbox. */
  begin(base: Base, workingDir: string): Promise<void>;
  /** Called as the job is handed over. From here on only `collect` can tell what the stage holds. */
  release?(): void;
  /** Whether a second stage like this one would cost a large copy. */
  isCostly?(): boolean;
  /** Called now and then while the cell runs. */
  observe?(): Promise<void>;
  /** Everything that the call touched, changed or not, down to a path that `isTooDeep`. The cell must be dead. */
  collect(): Promise<ChangeSet>;
  /** Does its work after the current turn of the event loop, so that the call's result goes first. */
  dispose(): Promise<void>;
}

/** A call that cannot write needs no stage, only a view. */
export function createReadOnlyStage(view: View, sandboxDir: string): Stage {
  const pin = new Pin(sandboxDir);
  return {
    view,
    isIntact: () => pin.holds(),
    begin: () => Promise.resolve(),
    collect: () => Promise.resolve({ changes: [] }),
    dispose: () => {
      pin.release();
      return Promise.resolve();
    },
  };
}

export function sumWritten(changes: Change[]): number {
  return changes.reduce((sum, { after }) => sum + (after?.type === 'file' ? after.size : 0), 0);
}
