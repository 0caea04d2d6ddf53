import type { Limits } from '../../base/limits.js';
import type { ProcessTree } from '../../sandbox/process-tree.js';

/** What the watchdog's thread is told of one running job. */
export interface WatchedJob {
  /** The process that the host started. It stays a zombie until the host's own thread has heard of its end. */
  pid: number;
  tree: ProcessTree;
  limits: Limits;
  /** A `JobClock`'s, which the host's thread moves while a host function waits. */
  deadline: BigInt64Array;
  /** The slots of its `Meter`. */
  meter: BigInt64Array;
  /** Where the tool can write. A file counts if it changed at `sinceMs` or later. */
  folders: { path: string; sinceMs: number }[];
  stdin: { path: string; bytes: number };
  /** Shared by both threads, with the two slots below. */
  state: Int32Array;
}

/** Holds an index into `STATES`. Whoever first moves it off `running` has decided. */
const STATE = 0;
/** How many folders the thread has opened up for a look, and has yet to close again. */
export const OPENED_FOLDERS = 1;

/** `tooLong` (of a path), `hidden` (of a process) and `blind` say that the job could not be measured. */
const BREACHES = [
  'timeoutMs',
  'maxMemoryBytes',
  'maxProcesses',
  'maxWriteBytes',
  'depth',
  'tooLong',
  'hidden',
  'blind',
] as const;
const STATES = ['running', 'over', ...BREACHES] as const;

export type Breach = (typeof BREACHES)[number];
type State = (typeof STATES)[number];

/** Takes a breach, or an error's `limit`. */
export function isOfFiles(limit: string | undefined): boolean {
  return limit === 'maxWriteBytes' || limit === 'depth';
}

export function readState(state: Int32Array): State {
  return STATES[Atomics.load(state, STATE)] as State;
}

/** Returns whether this was the first word on the job. */
export function decide(state: Int32Array, outcome: State): boolean {
  return Atomics.compareExchange(state, STATE, 0, STATES.indexOf(outcome)) === 0;
}
