import { hasCode, isShortage } from '../../base/errors.js';
import type { ForkCommand } from '../backend.js';
import { readProc } from '../processes.js';
import type { RuntimeFolder } from '../runtime-folder.js';
import { SUPERVISED_NUMBERS } from '../seccomp/syscalls.js';
import type { ForkedChild } from './forked-child.js';
import { Lineage } from './lineage.js';
import type { ParentFacts } from './parent.js';
import { startParent, type ToolsPython } from './start-parent.js';

const MAX_PARENTS = 8;
const MAX_ATTEMPTS = 3;
const DECLINED_MS = 300_000;
/** What a parent reports of a preload that went through the whole environment. No name can hold it. */
const EVERY_VARIABLE = '=';

/** A Python that a cell would rather be a fork of than start. */
export interface Wish {
  python: ToolsPython;
  virtualenv?: { executable: string; prefix: string };
  /** Those that the cell has on top of the parent's. */
  variables: string[];
  /** Asked before a parent starts, since that runs unconfined. */
  isTrusted: () => boolean;
}

const pools = new WeakMap<RuntimeFolder, ParentPool>();

export function parentsOf(runtime: RuntimeFolder): ParentPool {
  const pool = pools.get(runtime) ?? new ParentPool(runtime);
  pools.set(runtime, pool);
  return pool;
}

/** The parents of one runtime: one for each Python and list of preloads, and a plain one while there is no other. */
class ParentPool {
  /** Least recently used first. */
  private readonly lineages = new Map<string, Lineage>();
  private readonly retiring = new Set<Promise<void>>();
  /** What kept a Python from being a parent, by its key. */
  private readonly declined = new Map<string, string>();
  private holders = 0;

  constructor(private readonly runtime: RuntimeFolder) {
    runtime.lifetime.onEnd(async () => {
      for (const key of this.lineages.keys()) this.retire(key);
      await Promise.all(this.retiring);
    });
  }

  /** Where no process may wait between calls, this keeps the parents until it is disposed of. */
  hold(): Disposable & { ask(python: string): Promise<ParentFacts> } {
    this.holders++;
    return {
      ask: (python) => this.open(python, python).awaitFacts() as Promise<ParentFacts>,
      [Symbol.dispose]: () => {
        if (--this.holders > 0 || this.runtime.keepsProcesses) return;
        for (const key of this.lineages.keys()) this.retire(key);
      },
    };
  }

  /** Why each Python that was lately tried as a parent could not be one. */
  listObstacles(): string[] {
    return [...this.declined.values()];
  }

  /** Forks a cell and sends it its orders. If the wish cannot be met, the cell starts the orders' program. */
  async start(command: ForkCommand, stdin: string, wish?: Wish): Promise<ForkedChild> {
    // Nothing may fail between the fork and its orders, or nobody would end it.
    const [env, umask] = [toUtf8(command.env), readUmask()];
    const hold = this.hold();
    for (let attempt = 1; ; attempt++) {
      let lineage: Lineage | undefined;
      try {
        const wished = wish && (await this.findWished(wish));
        lineage = wished ?? this.findLightest() ?? this.open(command.python, command.python);
        const child = await lineage.take(command.namespaces);
        void child.released.then(() => hold[Symbol.dispose]());
        const program = wished ? { virtualenv: wish.virtualenv } : { argv: command.argv };
        if (command.takeListener) child.expectListener(command.takeListener);
        const orders = { ...command.orders, ...program, id: child.pid, env, umask, stdin, calls: SUPERVISED_NUMBERS };
        child.toRunner.write(`${JSON.stringify(orders)}\n`);
        return child;
      } catch (error) {
        // A parent that has died, or cannot fork, is replaced.
        for (const [key, each] of this.lineages) if (each === lineage && !isShortage(error)) this.retire(key);
        if (attempt < MAX_ATTEMPTS && !isShortage(error)) continue;
        hold[Symbol.dispose]();
        throw error;
      }
    }
  }

  private async findWished({ python, variables, isTrusted }: Wish): Promise<Lineage | undefined> {
    const key = JSON.stringify(python);
    if (!this.runtime.keepsProcesses || this.declined.has(key)) return undefined;
    if (this.lineages.get(key)?.isStale()) this.retire(key);
    if (!this.lineages.get(key)?.isAlive && !isTrusted()) return undefined;
    const lineage = this.open(key, python);
    try {
      const facts = await lineage.awaitFacts();
      if (!facts) return undefined;
      const { variables: read = [] } = facts;
      for (const [each, { isPlain }] of this.lineages) if (isPlain) this.retire(each);
      return variables.some((name) => read.includes(name) || read.includes(EVERY_VARIABLE)) ? undefined : lineage;
    } catch (error) {
      if (isShortage(error)) throw error;
      if (hasCode(error, 'killed')) return undefined;
      this.declined.set(key, (error as Error).message);
      setTimeout(() => this.declined.delete(key), DECLINED_MS).unref();
      return undefined;
    }
  }

  /** Any parent can start a program. */
  private findLightest(): Lineage | undefined {
    const ready = [...this.lineages.values()].filter(({ isReady, isAlive }) => isReady && isAlive);
    return ready.find(({ hasPreloads }) => !hasPreloads) ?? ready[0];
  }

  private open(key: string, python: string | ToolsPython): Lineage {
    if (this.lineages.get(key)?.isAlive === false) this.retire(key);
    const lineage: Lineage =
      this.lineages.get(key) ??
      new Lineage(startParent(this.runtime, python), {
        isPlain: typeof python === 'string',
        hasPreloads: typeof python !== 'string' && python.preload.length > 0,
        forksAhead: this.runtime.keepsProcesses,
        onIdle: () => this.lineages.get(key) === lineage && this.retire(key),
      });
    this.lineages.delete(key);
    this.lineages.set(key, lineage);
    for (const each of [...this.lineages.keys()].slice(0, -MAX_PARENTS)) this.retire(each);
    return lineage;
  }

  private retire(key: string): void {
    const ending = this.lineages.get(key)?.retire();
    this.lineages.delete(key);
    if (!ending) return;
    this.retiring.add(ending);
    void ending.then(() => this.retiring.delete(ending));
  }
}

/** As a spawned process would get them: Python cannot encode half of a surrogate pair. */
function toUtf8(env: Record<string, string>): Record<string, string> {
  const pairs = Object.entries(env).map((pair) => pair.map((text) => Buffer.from(text).toString()));
  return Object.fromEntries(pairs) as Record<string, string>;
}

/** `process.umask()` has to set it to read it. */
function readUmask(): number {
  return parseInt(/^Umask:\s*(\d+)/m.exec(readProc('/proc/self/status') ?? '')?.[1] ?? '22', 8);
}
