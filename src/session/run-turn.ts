import { setTimeout as sleep } from 'node:timers/promises';
import { onAbort, refuseCancelled } from '../base/abort.js';
import type { ToolError } from '../base/errors.js';
import { JobClock } from '../cell/job/clock.js';
import type { Job, Run } from '../cell/job/job.js';
import { JobRecord } from '../cell/job/job-record.js';
import { describeBreach, describeMalformed } from '../cell/job/limit-errors.js';
import type { Report } from '../cell/reports.js';
import { LANGUAGES } from '../languages/languages.js';
import type { SessionInterpreter } from './interpreter.js';
import type { SessionCell } from './session-cell.js';
import type { Census } from './session-processes.js';
import { TurnMeter } from './turn-meter.js';

/** A stopped call is told again this often, as it may have been between two children. */
const REPEAT_MS = 100;
/** The least rest between two looks at a stopped clock. */
const STOPPED_MS = 20;
/** For a killed interpreter's exit to be reported. */
const DEATH_MS = 5000;
const [MAX_SWEEPS, SWEEP_MS] = [100, 3];
const LEFT_RUNNING = {
  threads: 'The stopped call left threads running. They go on, and what they write counts with later calls.',
  requests:
    'The call was still reading or writing files when it ended. The rest counts with later calls; await it to have it in this one.',
  promises:
    'The call was cut short while async functions that it had started were waiting. They do not go on, and their promises never settle. Start one again only if it is still needed.',
};

/** Runs one job in an interpreter that is up. If the host stopped it, the processes that it started are dead afterwards. */
export async function runTurn(
  host: SessionCell,
  interpreter: SessionInterpreter,
  job: Job,
  call: number,
): Promise<Run> {
  const { limits } = job;
  const { processes, cell } = host;
  using files = host.files.write(job, { call, reaps: interpreter.mustReap });
  interpreter.mustReap = false;
  const [census, { exits }] = [processes.takeCensus(interpreter), interpreter];
  const share = new TurnMeter(processes.members.tree, census.folders, interpreter.pids[0]);
  const [clock, startedAtMs] = [new JobClock(limits.timeoutMs), Date.now()];
  const record = new JobRecord(job, interpreter, clock);
  const isHeldCut = host.held.moveTo(record);
  const seen: { hasStarted?: true; done?: Extract<Report, { type: 'done' }>; stoppedBy?: ToolError } = {};
  const stop = (cause: ToolError): void => {
    seen.stoppedBy ??= cause;
    host.lookAgain();
  };
  const isOver = (): boolean => seen.done !== undefined || interpreter.exits > exits || cell.process.hasExited;
  using lent = host.lend({
    output: (chunk, stream) => record.addOutput(chunk, stream),
    malformed: (problem) => stop(describeMalformed(problem)),
    breach: (breach) => stop(describeBreach(breach, limits)),
    report: (report, bytes) => {
      if (report.type === 'started' && report.call === call) seen.hasStarted = true;
      if (!seen.hasStarted || isOver()) return;
      if (report.type === 'done') seen.done = report;
      const cause =
        seen.done || (seen.stoppedBy && report.type === 'call') ? undefined : record.addReport(report, bytes);
      if (cause) stop(cause);
    },
  });

  interpreter.send(files.line);
  using watched = processes.watchCall(limits, share.meter);
  const unwatch = onAbort(job.signal, () => stop(refuseCancelled().detail));
  for (let isMet = false; !isMet && clock.leftMs > 0;) {
    // A stopped clock cannot run out sooner than one that runs.
    const restMs = Math.max(Math.ceil(clock.leftMs), clock.isStopped ? STOPPED_MS : 0);
    isMet = await host.waitUntil(() => isOver() || seen.stoppedBy !== undefined, restMs);
  }
  unwatch();
  // A host whose event loop was blocked hears of the end late, and has only the runner's word for when that was. An exit brings none.
  if (!seen.done) cell.process.drain();
  const isLate = clock.leftMs <= 0 && (seen.done?.atMs ?? Infinity) - startedAtMs - clock.stoodMs > limits.timeoutMs;
  processes.hearBreaches();
  if (isLate || !isOver()) stop(describeBreach('timeoutMs', limits));
  // Under the kernel's cap, a tool may die of its next fork before the watchdog has counted.
  if (seen.done?.status !== 0 && processes.listOthers().length >= limits.maxProcesses) host.hearBreach('maxProcesses');
  if (await host.scratch.isOverLimit().catch(() => false)) stop(describeBreach('maxWriteBytes', host.limits));

  if (seen.stoppedBy) await halt({ host, interpreter, job, call, census, isOver });
  if (host.isDead) await cell.process.end();
  cell.process.drain();
  const fatal = processes.watch.breach();
  if (fatal) stop(describeBreach(fatal, limits));
  if (seen.done) interpreter.after = call;
  const code = seen.done?.status ?? (interpreter.exits > exits ? interpreter.status : (await cell.process.exited).code);
  const run = record.end({ code: code ?? 128 + 9, signal: null });
  const leaves = seen.done?.leaves;
  if (leaves && (seen.stoppedBy || leaves !== 'threads')) run.notices.push(LEFT_RUNNING[leaves]);
  const consumption = run.hasStarted
    ? share.end(host.isDead ? undefined : () => processes.members.listFolders())
    : undefined;
  return { ...run, consumption, stoppedBy: seen.stoppedBy, truncated: run.truncated || isHeldCut };
}

interface Halting {
  host: SessionCell;
  interpreter: SessionInterpreter;
  job: Job;
  call: number;
  census: Census;
  isOver: () => boolean;
}

/** Asks the interpreter to stop, then kills it, and then the whole cell: each only if the step before did not end the job. */
async function halt({ host, interpreter, job, call, census, isOver }: Halting): Promise<void> {
  const { takesSignal, stopLine, graceMs } = LANGUAGES[job.language].session;
  const { processes, cell } = host;
  const signal = (name: NodeJS.Signals): void => processes.members.signal(interpreter.pids.slice(0, 1), name);
  try {
    if (!takesSignal) host.files.markStopped(call);
    for (let waitedMs = 0; waitedMs < graceMs && !isOver(); waitedMs += REPEAT_MS) {
      // The signal goes first, or a shell would go on to its next command.
      if (takesSignal) signal('SIGINT');
      if (stopLine) interpreter.send(stopLine);
      processes.killOthers(census);
      await host.waitUntil(isOver, REPEAT_MS);
      cell.process.drain();
    }
    if (!isOver()) signal('SIGKILL');
    await host.waitUntil(isOver, DEATH_MS);
    cell.process.drain();
    // A thread of the interpreter's may go on starting more, as a pool's does. Those are background processes then.
    for (let round = 0; round < MAX_SWEEPS && !host.isDead && processes.killOthers(census); round++)
      await sleep(SWEEP_MS);
    if (isOver()) return;
  } catch {
    // With no descriptor to spare, the whole cell is all that can be reached.
  }
  await cell.process.end();
}
