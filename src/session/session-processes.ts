import { basename } from 'node:path';
import { MessageChannel, receiveMessageOnPort } from 'node:worker_threads';
import type { Limits } from '../base/limits.js';
import type { Cell } from '../cell/cell.js';
import type { Meter } from '../cell/watchdog/meter.js';
import type { SessionTerms, Sighting } from '../cell/watchdog/session-guard.js';
import { sortMembers } from '../cell/watchdog/session-members.js';
import type { Watch } from '../cell/watchdog/watchdog.js';
import { type Breach, isOfFiles } from '../cell/watchdog/watched-job.js';
import { type Member, readTicks, TreeMembers } from '../sandbox/tree-members.js';
import type { SessionInterpreter } from './interpreter.js';

const BRIEF_MS = 10;

/** The processes that a session had when a call began. */
export interface Census {
  folders: string[];
  pids: Set<number>;
  ticks: number;
  /** The other languages' interpreters. */
  bystanders: number[];
}

/** The host's own thread's hold on a session's processes, and its line to the watchdog's. */
export class SessionProcesses {
  readonly members: TreeMembers;
  readonly watch: Watch;
  private readonly keepers: number[];
  private readonly tenders: number[];
  private readonly channel = new MessageChannel();
  private terms: Pick<SessionTerms, 'limits' | 'isInCall' | 'meter' | 'sinceMs' | 'clearedAtMs'>;
  private cleared = { limit: '', atMs: 0 };
  private deferred?: Sighting[];

  /** The cell is ready, and has run nothing but its keeper. */
  constructor(
    { process, setup }: Cell,
    private readonly interpreters: SessionInterpreter[],
    limits: Limits,
    private readonly onBreach: (breach: Breach) => void,
  ) {
    const { tree } = process.supervise();
    const { folder, stage, watchdog } = setup;
    const { view } = stage;
    const { port1, port2: port } = this.channel;
    this.members = new TreeMembers(tree);
    const keepers = this.members.read();
    this.keepers = keepers.map(({ pid }) => pid);
    this.tenders = this.keepers.filter((pid) => !keepers.some(({ parent }) => parent === pid));
    this.terms = { limits, isInCall: false, sinceMs: Date.now() + 1, clearedAtMs: 0 };
    const writable = [`${folder}/scratch`, ...(view.kind === 'bind' && view.writable ? [view.source] : [])];
    const folders = writable.map((path) => ({ path, sinceMs: 0 }));
    const watched = { tree, folders, stdin: { path: `${folder}/stdin`, bytes: 0 }, terms: this.describe(), port };
    this.watch = watchdog.watchSession(watched, () => process.kill());
    port1.on('message', (sighting: Sighting) => this.hear(sighting)).unref();
  }

  tell(terms: Partial<SessionProcesses['terms']> = {}): void {
    this.terms = { ...this.terms, ...terms };
    this.channel.port1.postMessage(this.describe());
  }

  /** A call may lower the limits on memory and processes while it runs. Scratch space is the session's, and so is its limit. */
  watchCall({ maxMemoryBytes, maxProcesses }: Limits, meter: Meter): Disposable {
    const { limits } = this.terms;
    const isLower = maxMemoryBytes < limits.maxMemoryBytes || maxProcesses < limits.maxProcesses;
    const tell = (): void =>
      this.tell({ isInCall: true, meter: meter.slots, limits: { ...limits, maxMemoryBytes, maxProcesses } });
    // Most calls end before the watchdog would next look.
    const timer = isLower ? undefined : setTimeout(tell, BRIEF_MS);
    if (isLower) tell();
    return {
      [Symbol.dispose]: () => [
        clearTimeout(timer),
        this.terms.isInCall && this.tell({ isInCall: false, meter: undefined, limits }),
      ],
    };
  }

  /** A death may be heard of before the breach that it was for. */
  hearBreaches(): void {
    for (let next; (next = receiveMessageOnPort(this.channel.port1));) this.hear(next.message as Sighting);
  }

  /** Holds back the watchdog's news while a call is wound up, since it may be of that call. */
  deferBreaches(): Disposable {
    const deferred: Sighting[] = (this.deferred = []);
    const release = (): void => {
      this.deferred = undefined;
      for (const sighting of deferred) this.hear(sighting);
    };
    return { [Symbol.dispose]: release };
  }

  /** What went over this limit is gone, so whatever the watchdog saw of it until now is out of date. */
  noteCleared(limit: string, by: 'call' | 'background'): void {
    this.cleared = { limit, atMs: Date.now() };
    // Between calls, excess that keeps coming back has to count towards ending the cell.
    if (by === 'call' && isOfFiles(limit)) this.tell({ clearedAtMs: this.cleared.atMs });
  }

  takeCensus(caller: SessionInterpreter): Census {
    const folders = this.members.listFolders();
    const pids = new Set(folders.map((folder) => Number(basename(folder))));
    const bystanders = this.interpreters.flatMap((each) => (each === caller ? [] : each.pids.slice(0, 1)));
    return { folders, pids, ticks: readTicks(), bystanders };
  }

  /** The live processes that tools have started. With a census, not those of before, nor what those have started since. */
  listOthers(census?: Census): Member[] {
    const { others } = sortMembers(this.members.read(), this.describe());
    if (!census) return others;
    // An id may have been given out again.
    const spared = others.filter(
      ({ pid, parent, startTicks }) =>
        (census.pids.has(pid) && startTicks <= census.ticks) || census.bystanders.includes(parent),
    );
    for (const { pid } of spared)
      spared.push(...others.filter((each) => each.parent === pid && !spared.includes(each)));
    return others.filter((each) => !spared.includes(each));
  }

  /** Returns whether there were any. */
  killOthers(census?: Census): boolean {
    const pids = this.listOthers(census).map(({ pid }) => pid);
    this.members.signal(pids, 'SIGKILL');
    return pids.length > 0;
  }

  async close(): Promise<void> {
    await this.watch.end();
    this.channel.port1.close();
  }

  private hear(sighting: Sighting): void {
    const [{ breach }, { limit, atMs }] = [sighting, this.cleared];
    if (sighting.atMs <= atMs && (breach === limit || (isOfFiles(breach) && isOfFiles(limit)))) return;
    if (this.deferred) this.deferred.push(sighting);
    else this.onBreach(breach);
  }

  private describe(): SessionTerms {
    const known = this.interpreters.map(({ pids, heir }) => heir ?? pids);
    const helpers = [...this.keepers, ...known.flatMap((pids) => pids.slice(1))];
    return { ...this.terms, tenders: this.tenders, helpers, interpreters: known.flatMap((pids) => pids.slice(0, 1)) };
  }
}
