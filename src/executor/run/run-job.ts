import fs from 'node:fs';
import type { Supervision } from '../../sandbox/backend.js';
import type { ToolError } from '../../tool/errors.js';
import { onAbort, refuseCancelled, unlessAborted } from '../cancellation.js';
import type { Cell, Exit } from '../cell/cell.js';
import type { Failure } from '../cell/reports.js';
import type { CallQueue } from '../queue.js';
import type { Order } from '../watchdog/order.js';
import { describeBreach, describeRubbish } from './causes.js';
import { HostFunctions } from './host-functions.js';
import { OutputCapture } from './output.js';
import { streamOutput } from './stream-output.js';
import { type Work, writeJob } from './write-job.js';

const MOST_REPORTS = 1000;
const OBSERVE_MS = 20;
/** Observing many files is repeated less often, so that it takes at most this share of the host's time. */
const OBSERVE_SHARE = 0.2;

/** What the host saw of a job, and what the cell said of it. */
export interface Run {
  exit: Exit;
  /** Why the host ended it. The first cause wins. */
  stoppedBy?: ToolError;
  /** False if the cell died before it took the job, so that none of the tool's code ran. */
  hasStarted: boolean;
  value?: unknown;
  failure?: Failure;
  peakBytes?: number;
  stdout: string;
  stderr: string;
  truncated: boolean;
}

/** Hands a cell its job, and resolves when every process of the cell is dead. */
export async function runJob(cell: Cell, work: Work, queue: CallQueue): Promise<Run> {
  const { call } = work;
  const { limits, depot } = work.blueprint;
  const job = writeJob(cell, work);
  const [supervision] = await unlessAborted(Promise.all([cell.ready, depot.watchdog.start()]), call.signal);

  const seen: Omit<Run, 'exit' | 'stdout' | 'stderr' | 'truncated'> = { hasStarted: false };
  const captures = {
    stdout: new OutputCapture(limits.maxOutputBytes),
    stderr: new OutputCapture(limits.maxOutputBytes),
  };
  const stream = call.onOutput && streamOutput(call.onOutput);
  const functions = new HostFunctions(call.functions, cell, queue);
  const stdin = { path: `${cell.folder}/stdin`, bytes: Buffer.byteLength(call.stdin) };
  const order = { pid: cell.pid, tree: supervision.tree, limits, folders: listWritable(cell), stdin };
  const watch = depot.watchdog.watch(order, () => cell.kill());
  let reports = 0;
  const stop = (cause: ToolError): void => {
    if (!watch.breach()) seen.stoppedBy ??= cause;
    cell.kill();
  };
  cell.listen({
    output: (chunk, name) => {
      captures[name].add(chunk);
      stream?.add(chunk, name);
    },
    rubbish: (problem) => stop(describeRubbish(problem)),
    report: (report, bytes) => {
      if (seen.stoppedBy) return;
      if (report.type === 'call') {
        if (!watch.breach() && !functions.answer(report, bytes))
          stop(describeRubbish('calls faster than it took their answers'));
      } else if (++reports > MOST_REPORTS || (report.type === 'value' && 'value' in seen))
        stop(describeRubbish('too many messages'));
      else if (report.type === 'value') seen.value = report.value;
      else if (report.type === 'failure') seen.failure ??= report;
      else if (report.type === 'usage') seen.peakBytes = report.peakBytes;
      else seen.hasStarted = true;
    },
  });

  cell.stage.release?.();
  cell.send(job);
  const stopObserving = observe(cell, supervision);
  const unwatch = onAbort(call.signal, () => stop(refuseCancelled().detail));

  const exit = await cell.exited;
  stopObserving();
  unwatch();
  functions.end();
  stream?.end();
  await watch.end();
  const breach = watch.breach();
  // A tool that had ended by itself when the watchdog's signal came was in time.
  const wasKilled = exit.signal === 'SIGKILL' || exit.code === 128 + 9;
  if (breach && (wasKilled || breach !== 'timeoutMs')) seen.stoppedBy ??= describeBreach(breach, limits);
  const [stdout, stderr] = [captures.stdout.read(), captures.stderr.read()];
  return { ...seen, exit, stdout: stdout.text, stderr: stderr.text, truncated: stdout.truncated || stderr.truncated };
}

function listWritable({ folder, stage: { view } }: Cell): Order['folders'] {
  const scratch = { path: `${folder}/scratch`, sinceMs: 0 };
  if (view.kind === 'overlay') return view.upper ? [scratch, { path: view.upper.folder, sinceMs: 0 }] : [scratch];
  // A mirror was up to date, and the file clock had moved on, before the job's input was written.
  return view.writable
    ? [scratch, { path: view.source, sinceMs: fs.statSync(`${folder}/job/input.json`).ctimeMs }]
    : [scratch];
}

/** Lets the stage and the backend note what they see of a running job. No limit depends on it. */
function observe({ stage }: Cell, supervision: Supervision): () => void {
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
