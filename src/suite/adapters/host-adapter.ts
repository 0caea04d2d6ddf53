import type { ContextOptions, FileChange } from '../../index.js';
import type { Skill } from '../../skills/index.js';
import type { Workspace } from '../files/workspace.js';

/** Runs attempts on some host. If `run` throws or outlasts the case's timeout, that attempt is `unknown`. */
export interface HostAdapter {
  /** @internal For each attempt's context. They are no part of `Host`, which is recorded. */
  grants?: Pick<ContextOptions, 'network' | 'secrets' | 'dependencies' | 'install'>;
  /** Asked once for a run. */
  describe(): Promise<Host>;
  /** Everything that it started must have ended when it resolves. */
  run(task: Task): Promise<Evidence>;
}

export interface Host {
  name: string;
  /** `enforced`: nothing can be written outside the workspace. `observed`: only the workspace is looked at. */
  mode: 'enforced' | 'observed';
  model?: string;
  systemPrompt?: string;
  /** Whatever else decides how the host behaves, as JSON. It is part of the model's pin. */
  settings?: unknown;
  /** Grants the network to the workspace's context. */
  network?: boolean;
}

/** One attempt's work. It holds none of what the case expects. */
export interface Task {
  caseId: string;
  /** From 1. */
  attempt: number;
  skill: Skill;
  tool?: string;
  input?: unknown;
  args?: string[];
  stdin?: string;
  prompt?: string;
  workspace: Workspace;
  /** Aborts when the attempt's time is up, or the run is cancelled. */
  signal: AbortSignal;
}

/** What an adapter saw. Leave out what it cannot see: an assertion on that is `unknown`. */
export interface Evidence {
  /** Null if the work was stopped, or refused before it started. */
  exitCode?: number | null;
  /** Why the work failed, where that is the skill's doing. */
  error?: string;
  stdout?: string;
  /** `stdout` is only the start of what was printed. */
  truncated?: boolean;
  stderr?: string;
  /** JSON. Null if the tool returned nothing. */
  value?: unknown;
  /** The names of all the tools that were called, in order. */
  trace?: string[];
  /** Every write, kept or refused. Give it only if none could happen unseen. */
  writes?: FileChange[];
}
