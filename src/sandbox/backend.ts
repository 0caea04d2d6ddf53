import type { Account } from './child.js';
import type { Doorway, PassedListener } from './doorway.js';
import type { Escape } from './probe/attempts.js';
import type { ProcessTree } from './process-tree.js';
import type { RuntimeFolder } from './runtime-folder.js';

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
  /** Folders of packages. They are shown, though they lie in a hidden path. */
  packagePaths?: string[];
  network: boolean;
  /** The one way out of a cell that has no `network`, if it has any. */
  doorway?: Doorway;
  /** For a backend that `capsProcesses`. */
  maxProcesses?: number;
  /** The cell's own folder. It may read `job` and write `scratch`; the rest is the backend's to use. */
  folder: string;
  runtime: RuntimeFolder;
}

/** What a cell is to see as the sandbox. */
export type View =
  | { kind: 'bind'; source: string; writable: boolean }
  /** `lowers` go from the bottom up. */
  | { kind: 'overlay'; lowers: string[]; upper?: { folder: string; work: string } };

/** Where a cell sees what is ours. */
export interface Layout {
  workingDir: string;
  job: string;
  scratch: string;
  runtime: string;
  /** More places that lead into its scratch space. */
  aliases: string[];
}

/** Descriptors 0 to 4 are the cell's: stdin, stdout, stderr, jobs from the host and reports to it. */
export const FIRST_BACKEND_FD = 5;

export interface Command {
  file: string;
  args: string[];
  /** Of the process that the host starts, which is not confined yet. */
  env: Record<string, string>;
  /** Files to open for it, from `FIRST_BACKEND_FD` on. */
  files?: { path: string; flags: 'r' | 'w' }[];
  /** If present, it gets an IPC channel after those, for the listener that it makes. */
  takeListener?: (listener: PassedListener) => void;
  /** The first arguments for a program that would otherwise hand these descriptors on to the cell. */
  close?(fds: number[]): string[];
  /** Reads the last words on the cell's descriptor 3, if its first process gives an account there as it ends. */
  readAccount?(words: string): Account | undefined;
  /** Called once the interpreter is up, with the id of the process that the host started. */
  follow(pid: number): Supervision;
}

/** A cell that a parent forks. `parent/python/_inline_parent/cell.py` carries out the orders. */
export interface ForkCommand {
  /** A Python that no tool can have written, for the parent of cells that need no other. */
  python: string;
  /** Flags of `clone`. */
  namespaces: number;
  orders: object;
  /** For orders to make a listener. */
  takeListener?: (listener: PassedListener) => void;
  argv: string[];
  env: Record<string, string>;
  /** Called as soon as it is forked, with the id of its supervisor. */
  follow(pid: number): Supervision;
}

export interface Supervision {
  tree: ProcessTree;
  /** Where the host can reach the cell's own view of the sandbox. */
  mounted?: string;
  /** Called now and then while a job runs, for a backend that has to remember which processes are the cell's. */
  observe?(): void;
  /** Ends what `killTree` does not reach. */
  killRest?(): void;
  /** Called after the started process has exited. Resolves when the rest of the cell is dead too. */
  waitForRest(): Promise<void>;
}

/** Turns a policy into the command that starts a cell. Only a probe whose cell could not get out hands out a backend. */
export interface Backend {
  name: string;
  unenforced: Guarantee[];
  /** What it gives up on top of that when a tool has the network. */
  unenforcedOnline?: Guarantee[];
  /** What its probe tried and was refused. The probe fills this in. */
  refused?: Escape[];
  /** What the host runs unconfined, and no tool may therefore write. */
  programs: string[];
  /** The errno with which it refuses a write. */
  refusal?: 'EROFS' | 'EACCES' | 'EPERM';
  /** What to do about a refused path on another file system than the state folder's, if its rules may not hold there. */
  foreignMountAdvice?: string;
  /** What a cell has in place of the usual, for runners that have to make up for it. */
  facilities: { unixSockets: boolean; sharedMemory: boolean; supervisor?: true };
  /** Present if its cells are forked from a parent. `sealsProgram`: only mounts keep a tool from changing a file's mode. */
  forks?: { sealsProgram: boolean };
  /** True if it fixes the limit on processes as a cell starts. */
  capsProcesses?: true;
  /** True if a cell sees a bound view at the host's path, and still has it after the host has renamed that folder. */
  followsRenames?: true;
  /** True if a cell cannot make a hard link without an inotify event for the old name. Else its copy has to be walked. */
  announcesLinks?: true;
  /** True if the host can list a running cell's processes, and none of them outlives it. */
  holdsSessions?: true;
  /** Where the doorway of a cell with no network lies. Absent if it cannot make that the only way out. */
  doorways?: 'in-cell' | 'on-host';
  /** Absent if it cannot mount an overlay, so that writing calls work on a copy. */
  supportOverlays?(runtime: RuntimeFolder): OverlaySupport;
  /** Where a cell with this policy will see the sandbox and our files. */
  locate(policy: Policy): Layout;
  /** The command that runs `argv` with `env`, confined to the policy. */
  wrap(policy: Policy, argv: string[], env: Record<string, string>): Command | ForkCommand | Promise<Command>;
}

/** What a backend offers for overlays. */
export interface OverlaySupport {
  /** Mounts the view for real, and returns what went wrong. */
  tryMount(view: View): Promise<string | undefined>;
  mknod?: string;
}

/** A backend, or what stands in its way and the cure. */
export type Probed = { backend: Backend; advice?: string } | { backend?: undefined; advice: string };

export interface ProbeSite {
  runtime: RuntimeFolder;
  /** No program is taken from here. */
  sandboxDir?: string;
  /** One that no tool can have written, by its real path. */
  findInterpreter(name: 'python' | 'node'): Promise<{ executable: string; readPaths: string[] } | undefined>;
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
