import type { ToolError } from '../../base/errors.js';
import type { Exit } from '../../sandbox/child.js';
import type { CellProcess } from '../cell-process.js';
import { NO_MESSAGE, type Report } from '../reports.js';
import type { JobClock } from './clock.js';
import { DisplayList } from './displays.js';
import { HostFunctions } from './host-functions.js';
import type { Job, Run } from './job.js';
import { describeMalformed } from './limit-errors.js';
import { OutputCapture } from './output.js';
import { streamOutput } from './stream-output.js';

const MAX_REPORTS = 1000;

/** Takes what a runner prints and reports in one job, and answers its calls to the host. */
export class JobRecord {
  private readonly seen: Pick<Run, 'hasStarted' | 'value' | 'failure' | 'peakBytes' | 'startCpuMs' | 'ownAccount'> = {
    hasStarted: false,
  };
  private readonly captures: Record<'stdout' | 'stderr', OutputCapture>;
  private readonly stream?: ReturnType<typeof streamOutput>;
  private readonly functions: HostFunctions;
  private readonly shown?: DisplayList;
  private readonly proxy: Job['proxy'];
  private reports = 0;

  constructor(job: Job, runner: Pick<CellProcess, 'send'>, clock: JobClock) {
    const { maxOutputBytes } = job.limits;
    this.captures = { stdout: new OutputCapture(maxOutputBytes), stderr: new OutputCapture(maxOutputBytes) };
    this.stream = job.onOutput && streamOutput(job.onOutput);
    this.functions = new HostFunctions(job.functions, runner, clock);
    this.proxy = job.proxy;
    if (job.display) this.shown = new DisplayList();
  }

  addOutput(chunk: Buffer, name: 'stdout' | 'stderr'): void {
    this.captures[name].add(chunk);
    this.stream?.add(chunk, name);
  }

  /** Returns the reason to stop the job, if the report is one. */
  addReport(report: Report, bytes: number): ToolError | undefined {
    const { seen } = this;
    if (report.type === 'call')
      return this.functions.answer(report, bytes)
        ? undefined
        : describeMalformed('calls faster than it took their answers');
    if (++this.reports > MAX_REPORTS || (report.type === 'value' && 'value' in seen))
      return describeMalformed('too many messages');
    if (report.type === 'started' && !seen.hasStarted) seen.startCpuMs = report.cpuMs;
    if (report.type === 'value') seen.value = report.value;
    else if (report.type === 'failure') seen.failure ??= report;
    else if (report.type === 'usage') [seen.peakBytes, seen.ownAccount] = [report.peakBytes, report];
    else if (report.type === 'display') this.shown?.add(report, bytes);
    else if (report.type === 'started' || report.type === 'ready') seen.hasStarted = true;
    else return describeMalformed(NO_MESSAGE);
    return undefined;
  }

  end(exit: Exit): Run {
    this.functions.end();
    this.stream?.end();
    const [stdout, stderr] = [this.captures.stdout.read(), this.captures.stderr.read()];
    return {
      ...this.seen,
      exit,
      hostCalls: this.functions.count,
      stdout: stdout.text,
      stderr: stderr.text,
      truncated: stdout.truncated || stderr.truncated,
      displays: this.shown?.displays,
      traffic: this.proxy?.takeTraffic(),
      notices: this.shown?.listNotices() ?? [],
    };
  }
}
