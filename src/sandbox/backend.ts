import type { View } from '../workspace/staging/stage.js';
import type { OverlaySupport } from '../workspace/staging/stager.js';
import type { Runtime } from './runtime.js';

/** What a backend can enforce. `docs/security.md` describes each. */
export type Guarantee = 'files' | 'network' | 'signals' | 'cleanup' | 'resources';

export const GUARANTEES = ['files', 'network', 'signals', 'cleanup', 'resources'] as const;

/** What one cell may reach. Every path is the host's. */
export interface Policy {
  sandboxDir: string;
  view: View;
  /** On top of the system's own. They need not exist, and may lead through links. */
  readPaths: string[];
  /** Never shown, even inside a path that is. */
  hiddenPaths: string[];
  network: boolean;
  /** The cell's own folder. It may read `job` and write `scratch`; the rest is the backend's to use. */
  folder: string;
  runtime: Runtime;
}

/** Where a cell sees what is ours. */
export interface Layout {
  workingDir: string;
  job: string;
  scratch: string;
  runtime: string;
  /** More places that lead into its scratch space. */
  aliases: string[];
}

/** Descriptors 0 to 4 are the cell's: stdin, stdout, stderr, orders from the host and reports to it. */
export const FIRST_BACKEND_FD = 5;

export interface Command {
  file: string;
  args: string[];
  /** Of the process that the host starts, which is not confined yet. */
  env: Record<string, string>;
  /** Files to open for it, from `FIRST_BACKEND_FD` on. */
  files?: { path: string; flags: 'r' | 'w' }[];
  /** Called once the interpreter is up, with the id of the process that the host started. */
  follow(pid: number): Supervision;
}

export interface Supervision {
  /** The `/proc` folders of the tool's processes. */
  listProcesses(): string[];
  /** Where the host can reach the cell's own view of the sandbox. */
  mounted?: string;
  kill(): void;
  /** Called after the started process has exited. Resolves when the rest of the cell is dead too. */
  settle(): Promise<void>;
}

/** Turns a policy into the command that starts a cell. Only a probe that ran one for real hands out a backend. */
export interface Backend {
  name: string;
  unenforced: Guarantee[];
  /** What it gives up on top of that when a tool has the network. */
  unenforcedOnline?: Guarantee[];
  /** What the host runs unconfined, and no tool may therefore write. */
  programs: string[];
  /** What a cell has in place of the usual, for runners that have to make up for it. */
  facilities: { unixSockets: boolean; sharedMemory: boolean };
  supportOverlays?(runtime: Runtime): OverlaySupport;
  locate(policy: Policy): Layout;
  wrap(policy: Policy, argv: string[], env: Record<string, string>): Command | Promise<Command>;
}

/** A backend, or what stands in its way and the cure. */
export type Probed = { backend: Backend; advice?: string } | { backend?: undefined; advice: string };

export interface ProbeSite {
  runtime: Runtime;
  /** No program is taken from here. */
  sandboxDir?: string;
  /** The host's `python3`, past any shim. */
  findPython(): Promise<string | undefined>;
}

/** The layout of a backend that cannot mount. */
export function locateInPlace({ view, folder, runtime }: Policy): Layout {
  if (view.kind !== 'bind') throw new Error('This backend cannot mount an overlay.');
  return {
    workingDir: view.source,
    job: `${folder}/job`,
    scratch: `${folder}/scratch`,
    runtime: runtime.folder,
    aliases: [],
  };
}
