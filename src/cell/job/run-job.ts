import fs from 'node:fs';
import { onAbort, refuseCancelled } from '../../base/abort.js';
import type { ToolError } from '../../base/errors.js';
import { LANGUAGES } from '../../languages/languages.js';
import type { Supervision } from '../../sandbox/backend.js';
import { followTree } from '../../sandbox/process-tree.js';
import type { CellProcess } from '../cell-process.js';
import type { CellSetup } from '../cell-setup.js';
import { Meter } from '../watchdog/meter.js';
import type { WatchedJob } from '../watchdog/watched-job.js';
import { JobClock } from './clock.js';
import type { Job, Run } from './job.js';
import { JobRecord } from './job-record.js';
import { describeBreach, describeMalformed } from './limit-errors.js';
import { sumUpConsumption } from './usage.js';

const OBSERVE_MS = 20;
/** Observing many files is repeated less often, so that it takes at most this share of the host's time. */
const OBSERVE_SHARE = 0.2;

/** A cell whose runner is up. */
interface ReadyCell extends CellSetup {
  process: CellProcess;
  supervision: Supervision;
}

/** Sends the runner a job's `line`, holds the job to its limits and answers its calls, until it is over. */
export async function runJob(job: Job, line: string, cell: ReadyCell): Promise<Run> {
  const { limits } = job;
  const { process, supervision, watchdog } = cell;
  const stdin = { path: `${cell.folder}/stdin`, bytes: Buffer.byteLength(job.stdin) };
  const watched = { pid: process.pid, tree: supervision.tree, limits, folders: listWritable(cell), stdin };
  const meter = new Meter(supervision.tree);
  const readMeter = (): void => meter.readSome(() => followTree(supervision.tree)());
  // A shell gives no account of itself, and may end before the watchdog's first look.
  if (LANGUAGES[job.language].hasShellStatus && !cell.backend.forks) readMeter();
  const clock = new JobClock(limits.timeoutMs);
  const record = new JobRecord(job, process, clock);
  const watch = watchdog.watch({ ...watched, deadline: clock.deadline, meter: meter.slots }, () => process.kill());
  let stoppedBy: ToolError | undefined;
  const stop = (cause: ToolError): void => {
    if (!watch.breach()) stoppedBy ??= cause;
    if (!process.wasKilled && !process.hasExited) readMeter();
    process.kill();
  };
  process.listen({
    output: (chunk, name) => record.addOutput(chunk, name),
    malformed: (problem) => stop(describeMalformed(problem)),
    report: (report, bytes) => {
      if (stoppedBy || (report.type === 'call' && watch.breach())) return;
      const cause = record.addReport(report, bytes);
      if (cause) stop(cause);
    },
  });

  cell.stage.markStarted?.();
  process.send(line);
  const stopObserving = observe(cell);
  const unwatch = onAbort(job.signal, () => stop(refuseCancelled().detail));

  const exit = await process.exited;
  stopObserving();
  unwatch();
  const run = record.end(exit);
  await watch.end();
  // Under a cap, a tool with one process too many may die of its next fork before the watchdog has counted.
  const breach = watch.breach() ?? ((exit.processesLeft ?? 0) >= limits.maxProcesses ? 'maxProcesses' : undefined);
  // A tool that had ended by itself when the watchdog's signal came was in time.
  const wasKilled = exit.signal === 'SIGKILL' || exit.code === 128 + 9;
  if (breach && (wasKilled || breach !== 'timeoutMs')) stoppedBy ??= describeBreach(breach, limits);
  return { ...run, stoppedBy, consumption: sumUpConsumption({ ...run, stoppedBy }, meter) };
}

function listWritable({ folder, stage: { view } }: CellSetup): WatchedJob['folders'] {
  const scratch = { path: `${folder}/scratch`, sinceMs: 0 };
  if (view.kind === 'overlay') return view.upper ? [scratch, { path: view.upper.folder, sinceMs: 0 }] : [scratch];
  // A mirror was up to date, and the file clock had moved on, before the job's input was written.
  return view.writable
    ? [scratch, { path: view.source, sinceMs: fs.statSync(`${folder}/job/input.json`).ctimeMs }]
    : [scratch];
}

/** Lets the stage and the backend note what they see of a running job. No limit depends on it. */
function observe({ stage, supervision }: ReadyCell): () => void {
  let isStopped = false;
  const look = async (): Promise<void> => {
    const start = performance.now();
    try {
      supervision.observe?.();
      await stage.observe?.();
    } catch {
      // Files and processes change under it.
    }
    const restMs = Math.max(OBSERVE_MS, (performance.now() - start) / OBSERVE_SHARE);
    if (!isStopped) timer = setTimeout(() => void look(), restMs);
  };
  let timer = setTimeout(() => void look(), OBSERVE_MS);
  return () => {
    isStopped = true;
    clearTimeout(timer);
  };
}
