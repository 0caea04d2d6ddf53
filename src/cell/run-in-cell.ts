import { setImmediate } from 'node:timers/promises';
import { unlessCancelled } from '../base/abort.js';
import { isShortage, toToolError } from '../base/errors.js';
import type { Cell } from './cell.js';
import type { CellSource } from './cell-factory.js';
import type { CellPool } from './cell-pool.js';
import type { CellSetup } from './cell-setup.js';
import type { CellSpec } from './cell-spec.js';
import type { Job, Run } from './job/job.js';
import type { Snapshot } from './stage.js';

/** A job that is over, with the dead cell whose stage holds its writes. Disposing of it throws those away. */
export interface FinishedJob extends AsyncDisposable {
  run: Run;
  setup: CellSetup;
  wasWarm: boolean;
}

/** Runs one job in a spare if there is one, or else in a new cell. Afterwards the pool starts a spare for the next. */
export async function runInCell(
  pool: CellPool,
  { spec, source }: { spec: CellSpec; source: CellSource },
  snapshot: Snapshot,
  job: Job,
): Promise<FinishedJob> {
  // The last call's spare is about to be started. Were this call to overtake it, the two would need a copy each.
  if (source.staging.isAwaited?.()) await setImmediate();
  let cell = await pool.take(spec);
  const dispose = async (): Promise<void> => {
    // A cell that is still alive here never had its job, and is not left behind for the caller to find.
    await cell?.process.end();
    void cell?.dispose();
    if (cell?.isReady) pool.restockSoon(spec, source);
  };
  try {
    if (cell) {
      const { setup, isReady: wasWarm } = cell;
      const run = await runInSpare(cell, source, snapshot, job);
      if (run?.hasStarted || run?.stoppedBy) return { run, setup, wasWarm, [Symbol.asyncDispose]: dispose };
      // The spare died before it took the job, so it has run none of it.
      void cell.dispose();
    }
    for (let starts = 1; ; starts++) {
      cell = await unlessCancelled(source.factory.start(spec, source, snapshot), job.signal, (late) => late.dispose());
      try {
        return { run: await cell.run(job), setup: cell.setup, wasWarm: false, [Symbol.asyncDispose]: dispose };
      } catch (error) {
        if (!cell.isWorthRestarting(error, starts)) throw error;
        void cell.dispose();
      }
    }
  } catch (error) {
    await dispose();
    throw error;
  }
}

/** Gives nothing if the spare did not come up. */
async function runInSpare(cell: Cell, { staging }: CellSource, snapshot: Snapshot, job: Job): Promise<Run | undefined> {
  const unlessUnavailable = (error: unknown): undefined => {
    // A shortage that it met as it started may be over by now.
    if (toToolError(error).code !== 'unavailable' && (cell.isReady || !isShortage(error))) throw error;
  };
  // A cell that is starting has yet to open its stage, by the path that it was given.
  if (staging.moves && !(await unlessCancelled(cell.ready, job.signal).catch(unlessUnavailable))) return undefined;
  await cell.setup.stage.begin(snapshot, cell.setup.layout.workingDir);
  return cell.run(job).catch(unlessUnavailable);
}
