import { constants } from 'node:os';
import type { ToolError } from '../../tool/errors.js';
import { refuseDepth, refuseForm, refuseSize } from '../../tool/json-value.js';
import { describeExcess, describeThreadExcess } from './causes.js';
import { explainRefusal, type Surroundings } from './refusals.js';
import type { Run } from './run-job.js';
import { type FailedCall, readFailedCall } from './system-errors.js';

const OUT_OF_MEMORY =
  /JavaScript heap out of memory|Fatal (process|JavaScript) (OOM|out of memory)|Cannot allocate memory|cannot allocate \d+ bytes|^MemoryError|bad_alloc/m;

/** How a run ended. What the host saw itself outranks what the cell reports. */
export function judge(run: Run, surroundings: Surroundings): { exitCode: number | null; error?: ToolError } {
  if (run.stoppedBy) return { exitCode: null, error: run.stoppedBy };
  const { limits } = surroundings.plan;
  const signal = findSignal(run);
  const exitCode = signal ? null : run.exit.code;
  if ((run.peakBytes ?? 0) > limits.maxMemoryBytes)
    return { exitCode, error: describeExcess('maxMemoryBytes', limits) };
  if (exitCode === 0 && !run.failure) return { exitCode };

  const error = describeFailure(run, signal, surroundings);
  if (error.code !== 'exception' && error.code !== 'exit') return { exitCode, error };
  const said =
    run.failure?.said ??
    (error.code === 'exit' || /CalledProcessError|Command failed/.test(error.message)
      ? dropTraceback(run.stderr).slice(-4000)
      : '');
  const failed = findFailedCall(run, said, surroundings.layout.workingDir);
  const traceback = error.traceback === undefined ? {} : { traceback: error.traceback };
  if (failed?.errno === 'EFBIG' || signal === 'SIGXFSZ')
    return { exitCode, error: { ...describeExcess('maxWriteBytes', limits), ...traceback } };
  if (failed?.errno === 'ENOMEM' || OUT_OF_MEMORY.test(said))
    return { exitCode, error: { ...describeExcess('maxMemoryBytes', limits), ...traceback } };
  if (error.message === "RuntimeError: can't start new thread")
    return { exitCode, error: { ...describeThreadExcess(limits), ...traceback } };
  return { exitCode, error: { ...error, ...(failed && explainRefusal(failed, surroundings)) } };
}

/** A sandbox passes a signal on as a shell does, as 128 and its number. A runner that chose that status says so. */
function findSignal({ exit, failure, peakBytes }: Run): string | undefined {
  if (exit.signal) return exit.signal;
  if (failure?.kind === 'exit' || peakBytes !== undefined) return undefined;
  return Object.entries(constants.signals).find(([, number]) => exit.code === 128 + number)?.[0];
}

function describeFailure(
  { failure, exit, stderr }: Run,
  signal: string | undefined,
  { plan, layout }: Surroundings,
): ToolError {
  const tidy = (text: string): string => text.replaceAll(`${layout.job}/`, '');
  switch (signal ? undefined : failure?.kind) {
    case 'memory':
      return describeExcess('maxMemoryBytes', plan.limits);
    case 'size':
      return refuseSize('value').detail;
    case 'depth':
      return refuseDepth('value').detail;
    case 'form':
      return refuseForm('value', failure?.message ?? '').detail;
    case 'entry':
      return {
        code: 'invalid-tool',
        message: `Invalid tool. entry: ${failure?.message ?? ''}`,
        hint: 'Name a top-level function.',
      };
    case 'exception':
      return {
        code: 'exception',
        message: tidy(failure?.message ?? ''),
        ...(failure?.traceback && { traceback: tidy(failure.traceback) }),
      };
    default: {
      const ending = signal
        ? `was ended by the signal ${signal} (status ${exit.code ?? 'none'})`
        : `exited with code ${exit.code ?? 'unknown'}`;
      const lastLine = tidy(stderr.slice(-2000).trim().split('\n').at(-1) ?? '').slice(0, 300);
      return { code: 'exit', message: `The tool ${ending}${lastLine ? `: ${lastLine}` : '.'}` };
    }
  }
}

/** What a child process said comes before the traceback of the tool that ran it. */
function dropTraceback(stderr: string): string {
  const start = stderr.lastIndexOf('Traceback (most recent call last):');
  return start > 0 && stderr.includes('CalledProcessError', start) ? stderr.slice(0, start) : stderr;
}

function findFailedCall({ failure }: Run, said: string, workingDir: string): FailedCall | undefined {
  if (failure?.errno) return { errno: failure.errno, paths: failure.paths ?? [] };
  // SQLite hides the system's error.
  if (/attempt to write a readonly database/.test(failure?.message ?? '')) return { errno: 'EROFS', paths: [] };
  return readFailedCall(said, workingDir);
}
