import fs from 'node:fs';
import { onAbort, refuseCancelled } from '../../base/abort.js';
import type { ToolError } from '../../base/errors.js';
import type { Supervision } from '../../sandbox/backend.js';
import type { Exit } from '../../sandbox/child.js';
import type { CellListener, CellProcess } from '../cell-process.js';
import type { CellSetup } from '../cell-setup.js';
import { NO_MESSAGE } from '../reports.js';
import type { WatchedJob } from '../watchdog/watched-job.js';
import { HostFunctions } from './host-functions.js';
import type { Job, Run } from './job.js';
import { describeBreach, describeMalformed } from './limit-errors.js';
import { OutputCapture } from './output.js';
import { streamOutput } from './stream-output.js';

const MAX_REPORTS = 1000;
const OBSERVE_MS = 20;
/** Observing many files is repeated less often, so that it takes at most this share of the host's time. */
const OBSERVE_SHARE = 0.2;
const BETWEEN_JOBS: CellListener = { output: () => undefined, report: () => undefined, malformed: () => undefined };

/** A cell whose runner is up. */
interface ReadyCell extends CellSetup {
  process: CellProcess;
  supervision: Supervision;
}

/** Sends the runner a job's `line`, holds the job to its limits and answers its calls, until it is over. */
export async function runJob(job: Job, line: string, cell: ReadyCell): Promise<Run> {
  const { limits } = job;
  const { process, supervision, watchdog } = cell;
  const seen: Omit<Run, 'exit' | 'stdout' | 'stderr' | 'truncated'> = { hasStarted: false };
  const captures = {
    stdout: new OutputCapture(limits.maxOutputBytes),
    stderr: new OutputCapture(limits.maxOutputBytes),
  };
  const stream = job.onOutput && streamOutput(job.onOutput);
  const functions = new HostFunctions(job.functions, process);
  const stdin = { path: `${cell.folder}/stdin`, bytes: Buffer.byteLength(job.stdin) };
  const watched = { pid: process.pid, tree: supervision.tree, limits, folders: listWritable(cell), stdin };
  const watch = watchdog.watch(watched, () => process.kill());
  let reports = 0;
  let markDone: (exit: Exit) => void;
  const done = new Promise<Exit>((resolve) => (markDone = resolve));
  const stop = (cause: ToolError): void => {
    if (!watch.breach()) seen.stoppedBy ??= cause;
    process.kill();
  };
  process.listen({
    output: (chunk, name) => {
      captures[name].add(chunk);
      stream?.add(chunk, name);
    },
    malformed: (problem) => stop(describeMalformed(problem)),
    report: (report, bytes) => {
      if (seen.stoppedBy) return;
      if (report.type === 'call') {
        if (!watch.breach() && !functions.answer(report, bytes))
          stop(describeMalformed('calls faster than it took their answers'));
      } else if (++reports > MAX_REPORTS || (report.type === 'value' && 'value' in seen))
        stop(describeMalformed('too many messages'));
      else if (report.type === 'value') seen.value = report.value;
      else if (report.type === 'failure') seen.failure ??= report;
      else if (report.type === 'usage') seen.peakBytes = report.peakBytes;
      else if (report.type !== 'done') seen.hasStarted = true;
      else if (job.keepsCell) markDone({ code: 0, signal: null });
      else stop(describeMalformed(NO_MESSAGE));
    },
  });

  cell.stage.markStarted?.();
  process.send(line);
  const stopObserving = observe(cell);
  const unwatch = onAbort(job.signal, () => stop(refuseCancelled().detail));

  const exit = await Promise.race([process.exited, done]);
  process.listen(BETWEEN_JOBS);
  stopObserving();
  unwatch();
  functions.end();
  stream?.end();
  await watch.end();
  // Under a cap, a tool with one process too many may die of its next fork before the watchdog has counted.
  const breach = watch.breach() ?? ((exit.processesLeft ?? 0) >= limits.maxProcesses ? 'maxProcesses' : undefined);
  // A tool that had ended by itself when the watchdog's signal came was in time.
  const wasKilled = exit.signal === 'SIGKILL' || exit.code === 128 + 9;
  if (breach && (wasKilled || breach !== 'timeoutMs')) seen.stoppedBy ??= describeBreach(breach, limits);
  const [stdout, stderr] = [captures.stdout.read(), captures.stderr.read()];
  return { ...seen, exit, stdout: stdout.text, stderr: stderr.text, truncated: stdout.truncated || stderr.truncated };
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
