import type { Backend } from '../sandbox/backend.js';
import type { Limits } from '../tool/limits.js';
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

/**
 * The watchdog holds a call to its limits; these stop what could do harm between two of its samples. Thread stacks
 * and reserved heaps count as data without being used, hence the room. One byte over the write limit shows as over.
 */
export function deriveBackstops({ maxMemoryBytes, maxWriteBytes }: Limits): Pick<Job, 'dataBytes' | 'fileBytes'> {
  return { dataBytes: maxMemoryBytes + 256 * 2 ** 20, fileBytes: maxWriteBytes + 1 };
}

/** The same limits in a POSIX shell's words. They fail only where the host's own are lower still. */
export function spellBackstops({ dataBytes, fileBytes }: Pick<Job, 'dataBytes' | 'fileBytes'>): string {
  const settings = ['-c 0', `-d ${Math.ceil(dataBytes / 1024)}`, `-f ${Math.ceil(fileBytes / 512)}`];
  return settings.map((setting) => `ulimit ${setting} 2>/dev/null;`).join(' ');
}
