import type { ToolError } from '../../tool/errors.js';
import { onAbort, refuseCancelled, unlessAborted } from '../cancellation.js';
import type { Cell, Exit } from '../cell/cell.js';
import type { Failure } from '../cell/reports.js';
import type { CallQueue } from '../queue.js';
import { describeExcess, describeRubbish, describeTimeout } from './causes.js';
import { HostFunctions } from './host-functions.js';
import { OutputCapture } from './output.js';
import { streamOutput } from './stream-output.js';
import { startWatchdog } from './watchdog.js';
import { type Work, writeJob } from './write-job.js';

const MOST_REPORTS = 1000;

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
  const { limits } = work.blueprint;
  const job = writeJob(cell, work);
  const supervision = await unlessAborted(cell.ready, call.signal);

  const seen: Omit<Run, 'exit' | 'stdout' | 'stderr' | 'truncated'> = { hasStarted: false };
  const captures = {
    stdout: new OutputCapture(limits.maxOutputBytes),
    stderr: new OutputCapture(limits.maxOutputBytes),
  };
  const stream = call.onOutput && streamOutput(call.onOutput);
  const functions = new HostFunctions(call.functions, cell, queue);
  let reports = 0;
  const stop = (cause: ToolError): void => {
    seen.stoppedBy ??= cause;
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
        if (!functions.answer(report, bytes)) stop(describeRubbish('calls faster than it took their answers'));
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
  let deadline: NodeJS.Immediate | undefined;
  // One more turn lets an exit that came while the host was busy go first.
  const timer = setTimeout(() => (deadline = setImmediate(() => stop(describeTimeout(limits)))), limits.timeoutMs);
  const stopWatchdog = startWatchdog(cell, supervision, limits, Buffer.byteLength(call.stdin), (resource) =>
    stop(describeExcess(resource, limits)),
  );
  const unwatch = onAbort(call.signal, () => stop(refuseCancelled().detail));

  const exit = await cell.exited;
  clearTimeout(timer);
  clearImmediate(deadline);
  stopWatchdog();
  unwatch();
  functions.end();
  stream?.end();
  const [stdout, stderr] = [captures.stdout.read(), captures.stderr.read()];
  return { ...seen, exit, stdout: stdout.text, stderr: stderr.text, truncated: stdout.truncated || stderr.truncated };
}
