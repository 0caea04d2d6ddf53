import type { ToolError } from '../../base/errors.js';
import type { Limits } from '../../base/limits.js';
import type { Exit } from '../../sandbox/child.js';
import type { Reception } from '../../sandbox/doorway.js';
import type { LanguageName } from '../../tool/inline-tool.js';
import type { Failure } from '../reports.js';
import type { Display } from './displays.js';

/** What a cell is handed once it is up: one tool's code, with its input and its limits. Every path is the host's. */
export interface Job {
  language: LanguageName;
  body: { root?: string; script?: string; code?: string; cleaned?: Buffer };
  entry?: string;
  inputJson: string;
  args: string[];
  stdin: string | Uint8Array;
  /** On top of what the cell was started with. */
  env: Record<string, string>;
  limits: Limits;
  functions: Record<string, HostFunction>;
  signal?: AbortSignal;
  onOutput?: (text: string, stream: 'stdout' | 'stderr') => unknown;
  display?: boolean;
  proxy?: CellProxy;
}

/** What serves a cell's doorway. `network/` has it, and is loaded on first use. Disposing of it ends its connections. */
export interface CellProxy extends Disposable {
  readonly receive: Reception;
  /** Since it was last asked. */
  takeTraffic(): Traffic;
}

export interface Traffic {
  connections: { host: string; port: number; allowed: boolean }[];
  /** `entry` is what the allow-list lacks, if that is the cause. `isLast`: nothing was asked for after it. */
  refusals: { host: string; message: string; entry?: string; isLast: boolean }[];
  notices: string[];
}

export type HostFunction = (
  this: { signal: AbortSignal; withoutClock<T>(wait: Promise<T>): Promise<T> },
  ...args: unknown[]
) => unknown;

/** What a job's processes took. */
export interface Consumption {
  cpuMs: number | null;
  peakMemoryBytes: number | null;
}

/** What the host saw of a job, and what the cell said of it. */
export interface Run {
  exit: Exit;
  /** Why the host ended it. The first cause wins. */
  stoppedBy?: ToolError;
  /** False if the cell died before it took the job, so that none of the tool's code ran. */
  hasStarted: boolean;
  value?: unknown;
  failure?: Failure;
  peakBytes?: number;
  /** The processor time that the interpreter took to start, as it said before any of the tool's code ran. */
  startCpuMs?: number;
  /** The runner's word at its end, for itself and the children that it has waited for. */
  ownAccount?: { cpuMs?: number; residentBytes?: number };
  consumption?: Consumption;
  hostCalls: number;
  stdout: string;
  stderr: string;
  truncated: boolean;
  displays?: Display[];
  traffic?: Traffic;
  notices: string[];
}
