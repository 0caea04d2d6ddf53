import fs from 'node:fs';
import { join } from 'node:path';
import { Lifetime } from '../base/lifetime.js';
import type { Snapshot } from '../cell/stage.js';
import type { ChangeSet } from '../files/change-set.js';
import { DiskTree } from '../files/disk-tree.js';
import type { Scope } from '../files/scope.js';
import type { Tree } from '../files/tree.js';
import { Lease } from '../state/lease.js';
import { DirectoryLock } from '../state/lock.js';
import type { Dependencies } from '../tool/dependencies.js';
import type { Interpreters } from '../tool/interpreter-options.js';
import { Journal } from './commit/journal.js';
import { recover } from './commit/recovery.js';
import { transact } from './commit/transaction.js';
import { writerHelper } from './commit/writer-helper.js';
import { FileTimes } from './file-times.js';
import type { InstallGrant } from './grants/install-grant.js';
import type { ProxyGrant } from './grants/network-grant.js';
import type { CallSummary, Invocation } from './invocation.js';

const MAX_RECORDS = 10_000;

/** A context's options, parsed, with real paths. */
export interface WorkspaceSettings {
  sandboxDir: string;
  isTemporary: boolean;
  stateDir: string;
  journalDir: string;
  writable: boolean;
  /** Whether tools have any, open or through the proxy. */
  network: boolean;
  proxy?: ProxyGrant;
  dependencies: Dependencies;
  install: InstallGrant;
  readPaths: string[];
  env: Record<string, string>;
  interpreters: Interpreters;
  staging: 'auto' | 'overlay' | 'copy';
  scope: Scope;
  keepHistory: number;
}

/** What is behind a SkillContext: the real directory, with its journal and its lock. It is a `Target`. */
export class Workspace {
  readonly workspace = this;
  readonly lifetime = new Lifetime('The skill context is closed; open a new one.');
  readonly records: Invocation[] = [];
  readonly journal: Journal;
  readonly fileTimes = new FileTimes();
  private readonly tree: DiskTree;
  private readonly lock: DirectoryLock;
  private held?: Promise<Lease>;

  constructor(
    readonly settings: WorkspaceSettings,
    lease?: Lease,
  ) {
    this.tree = new DiskTree(settings.sandboxDir);
    this.journal = new Journal(settings.journalDir);
    this.lock = new DirectoryLock(settings);
    writerHelper.keepFor(this.lifetime);
    if (lease) this.held = Promise.resolve(lease);
    this.lifetime.onEnd(async () => (await this.held?.catch(() => undefined))?.release());
  }

  /** Taken on first need, and mended if someone cleared the state folder. */
  async lease(): Promise<Lease> {
    const lease = await (this.held ??= Lease.take(this.settings.stateDir)).catch((error: unknown) => {
      this.held = undefined;
      throw error;
    });
    await lease.repair();
    return lease;
  }

  snapshot(): Snapshot {
    return { open: () => this.tree };
  }

  edit<T>(
    work: (tree: Tree, apply: (set: ChangeSet, call?: CallSummary) => Promise<void>) => Promise<T>,
    signal?: AbortSignal,
  ): Promise<T> {
    const { tree, journal } = this;
    const { sandboxDir, keepHistory, isTemporary } = this.settings;
    const prepare = async (): Promise<Lease> => {
      const lease = await this.lease();
      if (fs.mkdirSync(journal.folder, { recursive: true, mode: 0o700 })) {
        fs.symlinkSync(sandboxDir, join(journal.folder, 'directory'));
      }
      return lease;
    };
    const recoverAndWork = async (): Promise<T> => {
      await recover(tree, journal);
      return work(tree, async (set, call) => {
        if (set.changes.length > 0 || !set.times)
          await transact(set, { tree, journal, keepHistory, isTemporary }, call);
        if (set.times) await this.fileTimes.land(set.times, tree);
      });
    };
    return this.lock.run(prepare, recoverAndWork, signal);
  }

  /** Deals with a commit that a dead host left half done, or waits for a live host to finish its own. */
  async recoverCommit(signal?: AbortSignal): Promise<void> {
    if (this.journal.isInterrupted()) await this.edit(() => Promise.resolve(), signal);
  }

  remember(call: Invocation): void {
    if (this.records.push(call) > MAX_RECORDS) this.records.shift();
  }
}
