import { readSignal } from '../../base/describe-exit.js';
import type { ToolError } from '../../base/errors.js';
import type { Run } from '../../cell/job/job.js';
import { describeExcess, describeThreadExcess } from '../../cell/job/limit-errors.js';
import { LANGUAGES } from '../../languages/languages.js';
import { refuseDepth, refuseForm, refuseSize } from '../../tool/json-value.js';
import type { Confinement } from './confinement.js';
import { explainErrno } from './explain-errno.js';
import { explainLack } from './explain-lack.js';
import { explainMissing } from './explain-missing.js';
import { explainRefusal } from './explain-refusal.js';
import { explainStderr, findLastWords, suppose } from './explain-stderr.js';

/** What V8 prints as it aborts. */
const HEAP_IS_FULL = /JavaScript heap out of memory|Fatal (process|JavaScript) (OOM|out of memory)|std::bad_alloc/;
const MAX_SAID_CHARS = 4000;
const GATHER_HINT =
  'host.NAME(...) gives its value at once unless it is awaited on the spot. For calls that asyncio runs side by side, write host.aio.NAME(...).';

/**
 * How a run ended. What the host saw itself outranks what the runner reports of a failed system call, and that outranks
 * the tool's words.
 */
export function explainRun(run: Run, confinement: Confinement): { exitCode: number | null; error?: ToolError } {
  if (run.stoppedBy) return { exitCode: null, error: run.stoppedBy };
  const { limits } = confinement.permissions;
  const signal = findSignal(run);
  const exitCode = signal ? null : run.exit.code;
  if ((run.peakBytes ?? 0) > limits.maxMemoryBytes)
    return { exitCode, error: describeExcess('maxMemoryBytes', limits) };
  if (exitCode === 0 && !run.failure) return { exitCode };

  const error = describeFailure(run, signal, confinement);
  if (error.code !== 'exception' && error.code !== 'exit') return { exitCode, error };
  const cause = findCause(run, error, signal, confinement);
  const refusal = cause?.limit === undefined ? explainRefusal(run) : undefined;
  if (refusal) return { exitCode, error: { ...error, ...refusal } };
  // A limit or a path that was refused says more than a program's complaint, which may have been only a warning.
  const isSettled = cause?.limit !== undefined || cause?.paths !== undefined || cause?.capability === 'network';
  const said = [run.stderr, run.failure?.said].map((text) => text?.slice(-MAX_SAID_CHARS)).join('\n');
  const lack = isSettled ? undefined : (explainLack(said, confinement) ?? explainMissing(said, confinement));
  const explained = { ...error, ...cause };
  if (lack) delete explained.remedy;
  return { exitCode, error: { ...explained, ...lack } };
}

function findCause(
  { failure, stderr, exit, hostCalls }: Run,
  error: ToolError,
  signal: string | undefined,
  confinement: Confinement,
): Partial<ToolError> | undefined {
  const { limits } = confinement.permissions;
  const errno = failure?.errno;
  const hasAborted = ['SIGABRT', 'SIGTRAP', 'SIGILL'].includes(signal ?? '');
  const isRunners = !LANGUAGES[confinement.permissions.language].hasShellStatus;
  if (errno === 'EFBIG' || (isRunners && signal === 'SIGXFSZ')) return describeExcess('maxWriteBytes', limits);
  if (errno === 'ENOMEM' || (isRunners && hasAborted && HEAP_IS_FULL.test(stderr)))
    return describeExcess('maxMemoryBytes', limits);
  if (signal === 'SIGXFSZ') return suppose('If it met maxWriteBytes: ', describeExcess('maxWriteBytes', limits));
  if (hasAborted && HEAP_IS_FULL.test(stderr))
    return suppose('If it met maxMemoryBytes: ', describeExcess('maxMemoryBytes', limits));
  if (hostCalls > 0 && isGatheringValues(failure?.message ?? '', failure?.traceback ?? ''))
    return { hint: GATHER_HINT };
  if (failure?.kind === 'threads') return describeThreadExcess(limits);
  if (errno) return explainErrno({ errno, paths: failure.paths ?? [], onSocket: failure.onSocket }, confinement);
  const isChilds = error.code === 'exit' || /CalledProcessError|Command failed/.test(error.message);
  return explainStderr(failure?.said ?? (isChilds ? dropTraceback(stderr).slice(-4000) : error.message), {
    ...confinement,
    // Only a program's own complaint names a call that failed. A shell's 126 is about a file that it could not run.
    mayDecide: (isChilds || failure?.said !== undefined) && exit.code !== 126,
  });
}

/** What Python says when a plain value stands where an awaitable belongs. asyncio may hash it or ask it for a method first. */
function isGatheringValues(message: string, traceback: string): boolean {
  if (/^TypeError: .*unhashable type|^AttributeError: .*'(add_done_callback|done)'/.test(message))
    return /asyncio\/tasks\.py(?![^]*\n +File )/.test(traceback);
  return /^(Type|Value)Error: .*(an awaitable is required|a coroutine was expected|in 'await' expression|can't be awaited)/.test(
    message,
  );
}

/** A runner that itself chose a status which looks like a signal says so. */
function findSignal({ exit, failure, peakBytes }: Run): string | undefined {
  if (exit.signal) return exit.signal;
  if (failure?.kind === 'exit' || peakBytes !== undefined) return undefined;
  return readSignal(exit.code);
}

function describeFailure(
  { failure, exit, stderr }: Run,
  signal: string | undefined,
  { permissions, layout }: Confinement,
): ToolError {
  const tidy = (text: string): string => text.replaceAll(`${layout.job}/`, '');
  switch (signal ? undefined : failure?.kind) {
    case 'memory':
      return describeExcess('maxMemoryBytes', permissions.limits);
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
    case 'threads':
      return {
        code: 'exception',
        message: tidy(failure?.message ?? ''),
        ...(failure?.traceback && { traceback: tidy(failure.traceback) }),
      };
    default: {
      const ending = signal
        ? `was ended by the signal ${signal} (status ${exit.code ?? 'none'})`
        : `exited with code ${exit.code ?? 'unknown'}`;
      const lastLine = tidy(findLastWords(stderr)).slice(0, 300);
      return { code: 'exit', message: `The tool ${ending}${lastLine ? `: ${lastLine}` : '.'}` };
    }
  }
}

/** What a child process said comes before the traceback of the tool that ran it. */
function dropTraceback(stderr: string): string {
  const start = stderr.lastIndexOf('Traceback (most recent call last):');
  return start > 0 && stderr.includes('CalledProcessError', start) ? stderr.slice(0, start) : stderr;
}
