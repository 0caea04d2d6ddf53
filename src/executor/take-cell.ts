import { toToolError } from '../tool/errors.js';
import type { Base } from '../workspace/target.js';
import { unlessAborted } from './cancellation.js';
import { Cell } from './cell/cell.js';
import { type Run, runJob } from './run/run-job.js';
import type { Work } from './run/write-job.js';
import type { Services } from './services.js';

/** Gets a cell, runs the job in it, and lends both to `use`. This is the one place that knows where cells come from. */
export async function runInCell(
  { spares, queue }: Services,
  work: Work,
  base: Base,
  use: (cell: Cell, run: Run, wasWarm: boolean) => Promise<void>,
): Promise<void> {
  const { blueprint, call } = work;
  let cell = await spares.take(blueprint);
  try {
    if (cell) {
      const wasWarm = cell.isReady;
      await cell.stage.begin(base, cell.layout.workingDir);
      const run = await runJob(cell, work, queue).catch((error: unknown) => {
        if (toToolError(error).code !== 'unavailable') throw error;
      });
      // A spare that died before it took the job has run none of it.
      if (run?.hasStarted || run?.stoppedBy) return await use(cell, run, wasWarm);
      void cell.dispose();
    }
    cell = await unlessAborted(Cell.start(blueprint, base), call.signal, (late) => late.dispose());
    await use(cell, await runJob(cell, work, queue), false);
  } finally {
    // A cell that is still alive here never had its job, and is not left behind for the caller to find.
    cell?.kill();
    await cell?.exited;
    void cell?.dispose();
    if (cell?.isReady) spares.restockSoon(blueprint);
  }
}
