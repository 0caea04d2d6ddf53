import fs from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { Lifetime } from '../../base/lifetime.js';
import { ForkedChild } from './forked-child.js';
import type { Parent, ParentFacts } from './parent.js';

const IDLE_MS = 30_000;
/** Longer than pandas takes to import. Until a slower parent is up, each cell starts its own Python. */
const PATIENCE_MS = 3000;

interface Traits {
  isPlain: boolean;
  hasPreloads: boolean;
  forksAhead: boolean;
  onIdle(): unknown;
}

/** A parent with the forks that it has yet to reap, of which one may wait for the next cell's orders. */
export class Lineage {
  private readonly facts: Promise<ParentFacts>;
  readonly isPlain: boolean;
  readonly hasPreloads: boolean;
  private up?: { parent: Parent; folders: string[]; stamp: string };
  private hasFailed = false;
  private readonly startedAt = performance.now();
  private ahead?: { namespaces: number; child: Promise<ForkedChild | undefined> };
  private readonly lifetime = new Lifetime();
  private readonly timer: NodeJS.Timeout;

  constructor(
    private readonly starting: Promise<Parent>,
    private readonly traits: Traits,
  ) {
    ({ isPlain: this.isPlain, hasPreloads: this.hasPreloads } = traits);
    this.timer = setTimeout(() => traits.onIdle(), IDLE_MS).unref();
    this.facts = starting.then(async (parent) => {
      const facts = await parent.ready;
      const { folders = [] } = facts;
      this.up = { parent, folders, stamp: stampFolders(folders) };
      return facts;
    });
    this.facts.catch(() => (this.hasFailed = true));
    this.lifetime.onEnd(async () => (await starting).close());
  }

  get isReady(): boolean {
    return this.up !== undefined;
  }

  /** True while it starts, too. */
  get isAlive(): boolean {
    return this.up?.parent.isAlive ?? !this.hasFailed;
  }

  /** Gives nothing if preloads take too long. Rejects if the parent did not come up. */
  async awaitFacts(): Promise<ParentFacts | undefined> {
    if (this.up) return this.facts;
    // The timer also keeps the host alive, which a parent that is starting does not.
    const waitMs = this.hasPreloads ? Math.max(0, this.startedAt + PATIENCE_MS - performance.now()) : 2 ** 31 - 1;
    const patience = new AbortController();
    const late = delay(waitMs, undefined, { signal: patience.signal });
    return Promise.race([this.facts, late]).finally(() => patience.abort());
  }

  /** Whether a package has been installed or removed since the parent loaded its own. */
  isStale(): boolean {
    return this.up !== undefined && this.up.stamp !== stampFolders(this.up.folders);
  }

  async take(namespaces: number): Promise<ForkedChild> {
    this.timer.refresh();
    const unhold = this.lifetime.hold();
    try {
      const child = (await this.takeAhead(namespaces)) ?? (await this.fork(namespaces));
      void child.released.then(() => setImmediate(() => this.forkAhead(namespaces)));
      return child;
    } finally {
      unhold();
    }
  }

  /** Cells that are running go on, and the parent ends after the last. Never rejects. */
  async retire(): Promise<void> {
    clearTimeout(this.timer);
    const ending = this.lifetime.end();
    void this.takeAhead(undefined);
    await ending.catch(() => undefined);
  }

  private async fork(namespaces: number): Promise<ForkedChild> {
    const unhold = this.lifetime.hold();
    try {
      await this.awaitFacts();
      const child = await ForkedChild.fork(await this.starting, namespaces);
      void child.released.then(unhold);
      return child;
    } catch (error) {
      unhold();
      throw error;
    }
  }

  /** Between calls, so that it takes no core from one. */
  private forkAhead(namespaces: number): void {
    if (!this.traits.forksAhead || this.ahead || !this.lifetime.isOpen || !this.isAlive) return;
    this.ahead = { namespaces, child: this.fork(namespaces).catch(() => undefined) };
  }

  private async takeAhead(namespaces: number | undefined): Promise<ForkedChild | undefined> {
    const { ahead } = this;
    this.ahead = undefined;
    const child = await ahead?.child;
    if (ahead?.namespaces === namespaces && !child?.hasEnded) return child;
    void child?.discard();
    return undefined;
  }
}

function stampFolders(folders: string[]): string {
  return folders.map((folder) => fs.statSync(folder, { throwIfNoEntry: false })?.ctimeMs).join();
}
