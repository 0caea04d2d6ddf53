import type { ToolError } from '../base/errors.js';
import type { Display } from '../cell/job/displays.js';
import type { FileChange } from '../files/change-set.js';
import type { Guarantee } from '../sandbox/backend.js';

/** What a call did, as plain JSON. */
export type ToolResult<Value = unknown> = ResultFacts &
  ({ success: true; value: Value; error?: undefined } | { success: false; error: ToolError });

export interface ResultFacts {
  /** Also the id of the call's commit, for `diff` and `revert`. */
  id: string;
  stdout: string;
  stderr: string;
  truncated: boolean;
  /** Null if the tool did not run, was stopped, or died of a signal. */
  exitCode: number | null;
  /** The whole call, without `queuedMs`: its wait for a turn, and for packages to be installed. */
  durationMs: number;
  queuedMs: number;
  /** What it wrote, kept or not. */
  changes: FileChange[];
  /** Whether changes were kept: in the directory, or in the draft. */
  committed: boolean;
  /** What went otherwise than the tool may think, though the call stands. */
  notices: string[];
  /** Of all the call's processes. A figure is null if nothing ran, or it could not be measured. */
  usage: { cpuMs: number | null; peakMemoryBytes: number | null; hostCalls: number };
  /** With `display`: the last expression, what was passed to `display()`, and figures. */
  displays?: Display[];
  /** In a session: whether the language's variables are as the code left them, as before this call, or gone. */
  state?: 'kept' | 'restored' | 'lost';
  /** With an allow-list: what it asked the proxy for, once for each host and port. */
  connections?: { host: string; port: number; allowed: boolean }[];
  sandbox: { isolation: string | null; staging: string | null; warm: boolean; unenforced: Guarantee[] };
}
