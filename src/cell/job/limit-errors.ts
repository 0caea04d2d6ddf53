import { SHORTAGE_HINT, type ToolError, toToolError } from '../../base/errors.js';
import { type Advice, advise } from '../../base/hints.js';
import { formatBytes, type Limits } from '../../base/limits.js';
import { refuseTooDeep } from '../../files/change-set.js';
import type { Breach } from '../watchdog/watched-job.js';

export function describeBreach(breach: Breach, limits: Limits): ToolError {
  switch (breach) {
    case 'timeoutMs':
      return {
        code: 'timeout',
        limit: 'timeoutMs',
        message: `The tool timed out after ${Math.round(limits.timeoutMs)} ms.`,
        ...adviseLimit('Do less in one call.', 'timeoutMs'),
      };
    case 'depth':
      return refuseTooDeep().detail;
    case 'tooLong':
      return toToolError({ code: 'ENAMETOOLONG' });
    case 'hidden':
      return {
        code: 'denied',
        message: 'The tool was stopped: it ran a program that it may not read, which hides a process from the limits.',
        hint: 'Make the program readable, as with chmod u+r.',
      };
    case 'blind':
      return {
        code: 'internal',
        message: 'The tool was stopped, since the host could no longer watch its limits.',
        hint: SHORTAGE_HINT,
      };
    default:
      return describeExcess(breach, limits);
  }
}

export function describeExcess(limit: 'maxMemoryBytes' | 'maxProcesses' | 'maxWriteBytes', limits: Limits): ToolError {
  const [did, cure] = {
    maxMemoryBytes: [
      `ran out of memory: its limit is ${formatBytes(limits.maxMemoryBytes)}`,
      'Work on the data in pieces',
    ],
    maxProcesses: [`had more than its limit of ${limits.maxProcesses} processes`, 'Start fewer at a time'],
    maxWriteBytes: [
      `wrote more than its limit of ${formatBytes(limits.maxWriteBytes)}`,
      'Write less, counting scratch files',
    ],
  }[limit] as [string, string];
  const code = limit === 'maxMemoryBytes' ? 'out-of-memory' : 'limit';
  return { code, limit, message: `The tool ${did} (${limit}).`, ...adviseLimit(`${cure}.`, limit) };
}

export function describeThreadExcess(limits: Limits): ToolError {
  return {
    code: 'out-of-memory',
    limit: 'maxMemoryBytes',
    message: `The tool had no room for the stack of another thread: its limit is ${formatBytes(limits.maxMemoryBytes)} (maxMemoryBytes).`,
    ...adviseLimit('Start fewer threads, or call threading.stack_size(1 << 20) first.', 'maxMemoryBytes'),
  };
}

export function describeMalformed(problem: string): ToolError {
  return {
    code: 'invalid-output',
    message: `The tool wrote ${problem} to its channel to the host.`,
    hint: 'Leave descriptors 3 and 4 alone: return a value, and call the host as host.name(…).',
  };
}

function adviseLimit(tool: string, limit: keyof Limits): Advice {
  return advise({ tool, option: `limits.${limit}` }, `raise limits.${limit}`);
}
