import { type Limits, MIB } from '../base/limits.js';
import type { Backend } from '../sandbox/backend.js';
import type { LanguageName } from '../tool/inline-tool.js';
import type { InterpreterName } from '../tool/interpreter-options.js';

/** How a language's cell is started and handed its job. Its runner does the rest, inside the cell. */
export interface Language {
  /** The language whose cells run it: its own name, unless it shares another's runner. */
  runner: LanguageName;
  interpreter: InterpreterName;
  /** Interpreters that its tools usually call, and that a cell gets too if the host has them. */
  companions: InterpreterName[];
  /** The name that a tool's code has in tracebacks. */
  codeFile: string;
  /** The runner's files, by their names in the runtime folder. */
  loadRunner(): Promise<Record<string, string>>;
  /** A limit that shows here is fixed at the start, so calls that differ in it cannot share a spare. */
  command(limits: Limits): InterpreterCommand;
  /** What follows the interpreter's flags: the runner's file and its arguments. */
  runnerArgs(start: RunnerStart): string[];
  /** True if the tool's status is a shell's, which the script may choose and is often only that of its last command. */
  hasShellStatus?: boolean;
  /** More files for the cell's job folder. The runner also gets the job itself, as one line of JSON. */
  prepare?(job: RunnerJob): Record<string, string>;
  session: SessionRunner;
}

/** The runner that takes one job after another. `cell/reports.ts` has its protocol. */
export interface SessionRunner {
  /** What follows the interpreter's flags. `state` is a folder that it may keep its own files in. */
  args(at: { runtime: string; job: string; state: string }): string[];
  /** False if it learns that a job is to stop from the file `stop` in the job folder, and not by SIGINT. */
  takesSignal: boolean;
  /** Follows the signal, for threads that wait for a line from the host. */
  stopLine?: string;
  /** How long it then has before it is killed. */
  graceMs: number;
  /** Code that this does not match leaves nothing behind that a later traceback could show. */
  mayDefine?: RegExp;
  /** Given for a runner that reads no JSON. It then gets only the call's number, and this as `start.sh`. */
  writeStart?(job: SessionJob): string;
}

/** The words before and after the interpreter's path. */
export interface InterpreterCommand {
  wrapper: string[];
  flags: string[];
}

/** With every path as the cell sees it. */
export interface RunnerStart {
  runtime: string;
  job: string;
  /** A runner may compile itself into `fresh` while `kept` is missing. Later cells find the result in `kept`. */
  cache?: { kept: string; fresh: string };
  /** For a spare, which has time on its hands: what to import while it waits. */
  preload?: { python?: string[] };
}

/** A job as its runner gets it, with every path as the cell sees it. */
export interface RunnerJob {
  file: string;
  /** Where its text is read from, if not from `file`. */
  cleanedFile?: string;
  /** False for `code`, which is UTF-8 whatever it says of itself. */
  isScript: boolean;
  entry?: string;
  args: string[];
  env: Record<string, string>;
  inputFile: string;
  workingDir: string;
  /** Where imports look, in order. */
  importDirs: string[];
  functions: string[];
  facilities: Backend['facilities'];
  /** Present if displays are collected. */
  display?: typeof DISPLAY_CAPS;
  /** The runner must set `RLIMIT_DATA` and `RLIMIT_FSIZE` to these before the tool's code runs. */
  dataBytes: number;
  fileBytes: number;
}

export interface SessionJob extends RunnerJob {
  /** Counts from 1, across languages. */
  call: number;
  stdinFile: string;
  maxMemoryBytes: number;
  /** Whether the host has killed many processes since this runner's last job, which may be its zombies now. */
  reaps: boolean;
}

/** For one call. `formBytes` is for all of one display but its text. */
export const DISPLAY_CAPS = { count: 50, textChars: 20_000, formBytes: 8 * MIB, totalBytes: 32 * MIB };

/** Python's threads and libraries reserve some memory that they never use. */
const DATA_ROOM_BYTES = 256 * MIB;
/** Node 24 reserves half a GiB for code in each of its threads. */
const NODE_DATA_ROOM_BYTES = 4096 * MIB;

/**
 * The watchdog holds a call to its limits; these stop what could do harm between two of its samples. What is reserved
 * counts as data, hence the room. One byte over the write limit shows as over.
 */
export function deriveRlimits({ maxMemoryBytes, maxWriteBytes }: Limits): Pick<RunnerJob, 'dataBytes' | 'fileBytes'> {
  return { dataBytes: maxMemoryBytes + DATA_ROOM_BYTES, fileBytes: maxWriteBytes + 1 };
}

/** The same limits in a POSIX shell's words, with room to start Node. They fail only where the host's are lower still. */
export function toUlimitCommands({ dataBytes, fileBytes }: Pick<RunnerJob, 'dataBytes' | 'fileBytes'>): string {
  const data = Math.ceil((dataBytes + NODE_DATA_ROOM_BYTES) / 1024);
  return ['-c 0', `-d ${data}`, `-f ${Math.ceil(fileBytes / 512)}`]
    .map((setting) => `ulimit ${setting} 2>/dev/null;`)
    .join(' ');
}
