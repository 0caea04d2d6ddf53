import type { Backend } from '../sandbox/backend.js';
import { type Limits, MIB } from '../tool/limits.js';
import type { InterpreterName } from './interpreters.js';

/** How a language's cell is started and handed its job. Its runner does the rest, inside the cell. */
export interface Language {
  interpreter: InterpreterName;
  /** Interpreters that its tools usually call, and that a cell gets too if the host has them. */
  companions: InterpreterName[];
  /** The name that a tool's code has in tracebacks. */
  codeFile: string;
  /** The runner's files, by their names in the runtime folder. */
  loadRunner(): Promise<Record<string, string>>;
  /** Cells started with the same words can stand in for one another. */
  start(start: Start): string[];
  /** More files for the cell's job folder. The runner also gets the job itself, as one line of JSON. */
  prepare?(job: Job): Record<string, string>;
}

/** With every path as the cell sees it. */
export interface Start {
  executable: string;
  runtime: string;
  job: string;
  /** A runner may compile itself into `fresh` while `kept` is missing. Later cells find the result in `kept`. */
  cache?: { kept: string; fresh: string };
  limits: Limits;
  /** For a spare, which has time on its hands: what to import while it waits. */
  preload?: { python?: string[] };
}

/** One call, with every path as the cell sees it. */
export interface Job {
  file: string;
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
  /** For `RLIMIT_DATA` and `RLIMIT_FSIZE`. */
  dataBytes: number;
  fileBytes: number;
}

/** Python's threads and libraries reserve some memory that they never use. */
const DATA_ROOM_BYTES = 256 * MIB;
/** Node 24 reserves half a GiB for code in each of its threads. */
const NODE_DATA_ROOM_BYTES = 4096 * MIB;

/**
 * The watchdog holds a call to its limits; these stop what could do harm between two of its samples. What is reserved
 * counts as data, hence the room. One byte over the write limit shows as over.
 */
export function deriveBackstops({ maxMemoryBytes, maxWriteBytes }: Limits): Pick<Job, 'dataBytes' | 'fileBytes'> {
  return { dataBytes: maxMemoryBytes + DATA_ROOM_BYTES, fileBytes: maxWriteBytes + 1 };
}

/** The same limits in a POSIX shell's words, with room to start Node. They fail only where the host's are lower still. */
export function spellBackstops({ dataBytes, fileBytes }: Pick<Job, 'dataBytes' | 'fileBytes'>): string {
  const data = Math.ceil((dataBytes + NODE_DATA_ROOM_BYTES) / 1024);
  return ['-c 0', `-d ${data}`, `-f ${Math.ceil(fileBytes / 512)}`]
    .map((setting) => `ulimit ${setting} 2>/dev/null;`)
    .join(' ');
}
