import fs from 'node:fs';
import { join, resolve } from 'node:path';
import { tmpName } from 'tmp-promise';
import { z } from 'zod';
import { hasCode, InlineToolError, withPublicErrors } from '../base/errors.js';
import { envSchema, parseOptions, pathText, readPathsSchema } from '../base/parse-options.js';
import type { FileChange } from '../files/change-set.js';
import { findRealPath } from '../files/real-path.js';
import { removeTree } from '../files/remove-tree.js';
import { createScope } from '../files/scope.js';
import { Lease } from '../state/lease.js';
import { keyOf, openStateFolder } from '../state/state-folder.js';
import { noteTemporarySandbox, sweep, TEMPORARY_PREFIX } from '../state/sweep.js';
import type { Dependencies } from '../tool/dependencies.js';
import { type Interpreters, interpretersSchema } from '../tool/interpreter-options.js';
import { type CommitTerms, createDraftMethods } from './draft/draft.js';
import { DraftStore } from './draft/draft-store.js';
import { checkSecrets, grantNetwork } from './grants/network-grant.js';
import { REACH_FIELDS } from './grants/reach.js';
import type { Invocation } from './invocation.js';
import { readFrom, targets, writeTo } from './target.js';
import { type ChangeTracker, createTracker } from './tracker.js';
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
  /** `true` opens TCP and UDP, never the host's Unix sockets. A list opens only its hosts, through a proxy. Default: false. */
  network?:
    | boolean
    | {
        /** `"api.example.com"`, `"*.example.com"`, `"127.0.0.1:3000"`. Without a port: 80 and 443. */
        allow: string[];
        /** Wins over `allow`. Without a port: every one. */
        deny?: string[];
        /** A name's addresses. Default: the system's resolver. */
        lookup?: (hostname: string) => Promise<string[]>;
      };
  /** Tools find a stand-in in the variable of that name. The value takes its place on the way to its `hosts`, over TLS. */
  secrets?: Record<string, { value: string; hosts: string[] }>;
  /** Packages for every call. They need no grant. */
  dependencies?: Dependencies;
  install?: {
    /** The packages that tools may ask for, by name or glob. Default: none. */
    allow?: true | string[];
    /** Default: from the host's settings for pip. */
    pythonIndex?: string;
    /** Default: from the host's settings for npm. */
    npmRegistry?: string;
    /** @internal Told when an install starts and ends. */
    onProgress?: (text: string) => void;
  };
  /** The host's own variables never pass. */
  env?: Record<string, string>;
  /** Replace the executor's. */
  interpreters?: Interpreters;
  /** How a call's writes are kept off the directory until it ends. Default: `"auto"`. */
  staging?: 'auto' | 'overlay' | 'copy';
  /** Holds the journal and the stages. Default: under `$XDG_STATE_HOME`. One can serve many sandboxes. */
  stateDir?: string;
  /** How many commits stay revertible. Default: 100. */
  keepHistory?: number;
}

/** Calls made in a draft see one another's changes. The directory sees none of them until `commit()`. */
export interface Draft extends AsyncDisposable {
  readonly context: SkillContext;
  read(path: string): Promise<Buffer>;
  write(path: string, data: string | Uint8Array): Promise<void>;
  /** How the draft differs from the directory. */
  changes(): Promise<FileChange[]>;
  /** The same as a patch that `git apply` accepts. */
  diff(): Promise<string>;
  /** Waits for running calls, then lands everything as one entry in the history. On an error the draft stays open. */
  commit(): Promise<Invocation>;
  /** @internal */
  // eslint-disable-next-line @typescript-eslint/unified-signatures -- This form is left out of the published types.
  commit(terms: CommitTerms): Promise<Invocation>;
  /** Does nothing to a draft that has ended. */
  discard(): Promise<void>;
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
    return withPublicErrors(async () => {
      const workspace = await openWorkspace(parseOptions(optionsSchema, options, 'SkillContext.open'));
      try {
        // A commit whose lock is held is a live host's. Calls wait for it, and unlike this they can be cancelled.
        await workspace.recoverCommit(AbortSignal.timeout(OPEN_WAIT_MS)).catch((error: unknown) => {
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
      const store = new DraftStore(this.#workspace, lease.name('draft'));
      const draft = { context: this, ...createDraftMethods(store) };
      targets.set(draft, store);
      return draft;
    });
  }

  /** Waits for running calls, discards open drafts, and removes the sandbox if it was temporary. */
  close(): Promise<void> {
    return withPublicErrors(() => this.#workspace.lifetime.end());
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #whileOpen<T>(work: () => Promise<T>): Promise<T> {
    return withPublicErrors(() => this.#workspace.lifetime.run(work));
  }
}

const globs = z.array(pathText.max(4096)).optional();

const fields = z.strictObject({
  sandboxDir: pathText.optional(),
  writable: z.boolean().default(false),
  writePaths: globs,
  protectPaths: globs,
  ignorePaths: globs,
  readPaths: readPathsSchema,
  ...REACH_FIELDS,
  env: envSchema.default({}),
  interpreters: interpretersSchema.default({}),
  staging: z.enum(['auto', 'overlay', 'copy']).default('auto'),
  stateDir: pathText.optional(),
  keepHistory: z.int().nonnegative().default(100),
});

const optionsSchema = fields.transform(({ secrets, ...options }, context) => {
  checkSecrets({ ...options, secrets }, context);
  return { ...options, ...grantNetwork({ ...options, secrets }) };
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
  const sandboxDir = findRealPath(await tmpName({ prefix: TEMPORARY_PREFIX }));
  const lease = await Lease.take(stateDir);
  try {
    // The note comes first, so that a host which is killed in between leaves nothing that a sweep would miss.
    noteTemporarySandbox(lease, sandboxDir);
    fs.mkdirSync(sandboxDir, { mode: 0o700 });
  } catch (error) {
    await lease.release();
    throw error;
  }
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
