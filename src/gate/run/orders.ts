// What a driver in `cell/` is told. It alone knows where things are in its cell, so paths start with one of these
// tokens. No path of a user's can hold a NUL.

/** The scratch folder that holds the project's copy and the gate's own files. */
export const BASE = '\0base';
/** The project itself, which is read-only. */
export const SANDBOX = '\0sandbox';
/** The interpreter that runs the driver. */
export const SELF = '\0self';

export interface Command {
  cwd: string;
  argv: string[];
  env: Record<string, string>;
  /** Folders that go before what a variable already lists. */
  searchPaths: Record<string, string[]>;
  /** Where the report comes out: stdout, stdout and stderr as one, descriptor 3, or `report.json` in BASE. */
  reportOn: 'stdout' | 'both' | 'descriptor' | 'file';
}

/** Paths are relative to BASE, except those of `copies`, which go from the sandbox to `copyDir`. */
export interface Layout {
  copyDir: string;
  folders: string[];
  copies: [path: string, mode: number][];
  files: Record<string, string>;
  links: [path: string, target: string][];
}

export interface Orders extends Layout {
  /** Starts each line that the driver adds to the two streams. It is random, so no test prints it by chance. */
  mark: string;
  /** Variables that the context may override. */
  defaults: Record<string, string>;
  steps: Command[];
}
