import fs from 'node:fs';
import { join, resolve } from 'node:path';
import { dir as makeTemporaryFolder } from 'tmp-promise';
import { z } from 'zod';
import { hasCode, InlineToolError, publicly } from '../tool/errors.js';
import { envSchema, interpretersSchema, parseOptions, pathText, readPathsSchema } from '../tool/parse-options.js';
import { createDraft, type Draft } from './draft/draft.js';
import { DraftStore } from './draft/draft-store.js';
import { createScope } from './scope.js';
import { Lease } from './state/lease.js';
import { keyOf, openStateFolder } from './state/state-folder.js';
import { noteTemporarySandbox, sweep, TEMPORARY_PREFIX } from './state/sweep.js';
import { readFrom, targets, writeTo } from './target.js';
import { type ChangeTracker, createTracker } from './tracker.js';
import { removeTree } from './tree/remove-tree.js';
import { Workspace } from './workspace.js';

const OPEN_WAIT_MS = 2000;

/** Options of {@link SkillContext.open}. */
export interface ContextOptions {
  /** Made if missing. Without it, a temporary one that `close()` removes. */
  sandboxDir?: string;
  /** Default: false. */
  writable?: boolean;
  /** Globs. A change outside them fails the whole call as `denied`. */
  writePaths?: string[];
  /** Globs that tools never write, on top of `.git` and the other defaults. `!.git` lifts a default. */
  protectPaths?: string[];
  /** Globs that tools may write, but whose changes are dropped and not reported. */
  ignorePaths?: string[];
  /** More host paths that tools may read, such as a skill's folder. */
  readPaths?: string[];
  /** Opens TCP and UDP, never the host's Unix sockets. Default: false. */
  network?: boolean;
  /** The host's own variables never pass. */
  env?: Record<string, string>;
  /** Replace the executor's. */
  interpreters?: { python?: string; node?: string; bash?: string };
  /** How a call's writes are kept off the directory until it ends. Default: `"auto"`. */
  staging?: 'auto' | 'overlay' | 'copy';
  /** Holds the journal and the stages. Default: under `$XDG_STATE_HOME`. One can serve many sandboxes. */
  stateDir?: string;
  /** How many commits stay revertible. Default: 100. */
  keepHistory?: number;
}

/** A sandbox directory, and what tools that run in it are granted. */
export class SkillContext implements AsyncDisposable {
  /** Absolute, with links resolved. */
  readonly sandboxDir: string;
  readonly writable: boolean;
  /** @internal */
  readonly network: boolean;
  readonly tracker: ChangeTracker;
  readonly #workspace: Workspace;

  private constructor(workspace: Workspace) {
    this.sandboxDir = workspace.settings.sandboxDir;
    this.writable = workspace.settings.writable;
    this.network = workspace.settings.network;
    this.tracker = createTracker(workspace);
    this.#workspace = workspace;
    targets.set(this, workspace);
  }

  /** Also finishes or takes back a commit that a dead host left half done, and removes that host's leftovers. */
  static open(options?: ContextOptions): Promise<SkillContext> {
    return publicly(async () => {
      const workspace = await openWorkspace(parseOptions(optionsSchema, options, 'SkillContext.open'));
      try {
        // A commit whose lock is held is a live host's. Calls wait for it, and unlike this they can be cancelled.
        await workspace.heal(AbortSignal.timeout(OPEN_WAIT_MS)).catch((error: unknown) => {
          if (!hasCode(error, 'cancelled')) throw error;
        });
        await sweep(workspace.settings.stateDir);
      } catch (error) {
        await workspace.lifetime.end();
        throw error;
      }
      return new SkillContext(workspace);
    });
  }

  /** The host's own access: no link or `..` leads it out of the sandbox. */
  read(path: string): Promise<Buffer> {
    return this.#whileOpen(() => readFrom(this.#workspace, path));
  }

  /** Replaces a file in one step and makes missing folders. Scopes bind tools, not this, and it leaves no history. */
  write(path: string, data: string | Uint8Array): Promise<void> {
    return this.#whileOpen(() => writeTo(this.#workspace, path, data));
  }

  draft(): Promise<Draft> {
    return this.#whileOpen(async () => {
      const lease = await this.#workspace.lease();
      return createDraft(this, new DraftStore(this.#workspace, lease.name('draft')));
    });
  }

  /** Waits for running calls, discards open drafts, and removes the sandbox if it was temporary. */
  close(): Promise<void> {
    return publicly(() => this.#workspace.lifetime.end());
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #whileOpen<T>(work: () => Promise<T>): Promise<T> {
    return publicly(() => this.#workspace.lifetime.run(work));
  }
}

const globs = z.array(pathText.max(4096)).optional();

const optionsSchema = z.strictObject({
  sandboxDir: pathText.optional(),
  writable: z.boolean().default(false),
  writePaths: globs,
  protectPaths: globs,
  ignorePaths: globs,
  readPaths: readPathsSchema,
  network: z.boolean().default(false),
  env: envSchema.default({}),
  interpreters: interpretersSchema.default({}),
  staging: z.enum(['auto', 'overlay', 'copy']).default('auto'),
  stateDir: pathText.optional(),
  keepHistory: z.int().nonnegative().default(100),
});

async function openWorkspace(options: z.output<typeof optionsSchema>): Promise<Workspace> {
  if (process.platform === 'win32') {
    throw new InlineToolError('unavailable', 'Windows is not supported. Run the host inside WSL 2.');
  }
  if (options.sandboxDir !== undefined) {
    const sandboxDir = makeSandbox(resolve(options.sandboxDir));
    const scope = createScope(options, [sandboxDir, resolve(options.sandboxDir)]);
    const stateDir = openStateFolder(options.stateDir, sandboxDir);
    const journalDir = join(stateDir, 'sandboxes', keyOf(sandboxDir));
    return new Workspace({ ...options, scope, sandboxDir, isTemporary: false, stateDir, journalDir });
  }
  const scope = createScope(options);
  const stateDir = openStateFolder(options.stateDir);
  const sandboxDir = fs.realpathSync((await makeTemporaryFolder({ prefix: TEMPORARY_PREFIX, keep: true })).path);
  const lease = await Lease.take(stateDir).catch((error: unknown) => {
    fs.rmdirSync(sandboxDir);
    throw error;
  });
  noteTemporarySandbox(lease, sandboxDir);
  const journalDir = lease.name('journal');
  const workspace = new Workspace({ ...options, scope, sandboxDir, isTemporary: true, stateDir, journalDir }, lease);
  workspace.lifetime.onEnd(() => removeTree(sandboxDir));
  return workspace;
}

function makeSandbox(path: string): string {
  try {
    fs.mkdirSync(path, { recursive: true });
    return fs.realpathSync(path);
  } catch (error) {
    const problem = hasCode(error, 'EEXIST', 'ENOTDIR')
      ? 'a file is in the way, so it is not a directory'
      : (error as Error).message;
    const message = `Cannot use "${path}" as sandboxDir: ${problem}. Give a directory, or a path where one can be made.`;
    throw new InlineToolError('invalid-option', message, { paths: [path], cause: error });
  }
}
