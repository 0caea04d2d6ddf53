// Holds a session to its limits, in the watchdog's thread. It kills single processes, and the cell only if that fails.
import { setTimeout as sleep } from 'node:timers/promises';
import { type MessagePort, receiveMessageOnPort } from 'node:worker_threads';
import { hasCode, Refusal } from '../../base/errors.js';
import { killTree } from '../../sandbox/process-tree.js';
import { readProc } from '../../sandbox/processes.js';
import { type Member, TreeMembers } from '../../sandbox/tree-members.js';
import { findLiveThread, isHidden, MAX_HIDINGS, measureMemory, readSize } from './memory.js';
import { Meter } from './meter.js';
import { followNameless } from './nameless.js';
import { type OwnProcesses, sortMembers } from './session-members.js';
import { type Breach, decide, readState, type WatchedJob } from './watched-job.js';
import { followWrites } from './writes.js';

const [BUSY_MS, IDLE_MS] = [20, 100];
/** Of a core, for each of the two loops. Processes that do not run write nothing, so files then need hardly a look. */
const [BUSY_SHARE, IDLE_SHARE, IDLE_FILES_MS] = [0.2, 0.005, 2000];
/** How many samples in a row may be over a limit. */
const MAX_STRIKES = 16;
/** While files go on growing past their limit: when the background processes are killed, and when the cell is. */
const [BACKGROUND_MS, CELL_MS] = [1500, 4000];

export interface WatchedSession extends Pick<WatchedJob, 'tree' | 'folders' | 'stdin' | 'state'> {
  terms: SessionTerms;
  /** Brings new terms, and takes each `Sighting` before anything is killed for it. */
  port: MessagePort;
}

/** A breach, and when the look that found it began. */
export interface Sighting {
  breach: Breach;
  atMs: number;
}

/** What changes from one call to the next. */
export interface SessionTerms extends Pick<WatchedJob, 'limits'>, OwnProcesses {
  isInCall: boolean;
  /** The slots of that call's `Meter`. */
  meter?: BigInt64Array;
  /** Files of the sandbox count if they changed at this time or later. */
  sinceMs: number;
  /** When a call that failed for its files was last taken back. If there are still too many, that is a new breach. */
  clearedAtMs: number;
}

export async function guardSession(session: WatchedSession): Promise<void> {
  const guard = new SessionGuard(session);
  await Promise.all(
    [guard.sampleProcesses(), guard.sampleFiles()].map((loop) => loop.catch(() => guard.kill('blind'))),
  );
  session.port.close();
}

class SessionGuard {
  private readonly members: TreeMembers;
  private latest: Member[] = [];
  private latestAtMs = 0;
  private sharedBytes = 0;
  private meter?: Meter;
  /** Moves whenever a process has run, come or gone. */
  private activity = 0;

  constructor(private readonly session: WatchedSession) {
    this.members = new TreeMembers(session.tree);
  }

  kill(breach: Breach): void {
    if (decide(this.session.state, breach)) killTree(this.session.tree);
  }

  async sampleProcesses(): Promise<void> {
    let [before, stamp, strikes] = [this.latest, '', 0];
    for (let restMs = BUSY_MS; await this.rest(restMs); before = this.latest) {
      const start = performance.now();
      this.latestAtMs = Date.now();
      this.latest = this.members.read();
      const { isInCall, limits, meter } = this.terms;
      if (meter !== this.meter?.slots) this.meter = meter && new Meter(this.session.tree, meter);
      const now = JSON.stringify([
        limits,
        this.sharedBytes,
        this.latest.map((each) => [each.pid, each.cpuTicks, each.residentPages]),
      ]);
      const isBusy = now !== stamp || strikes > 0;
      const breach = isBusy ? (this.holdProcesses() ?? (await this.holdMemory(before))) : undefined;
      [stamp, strikes] = [now, breach ? strikes + 1 : 0];
      if (isBusy) this.activity++;
      // Zombies count here, as they take ids.
      if (this.latest.length > 4 * limits.maxProcesses + 64) this.kill('maxProcesses');
      if (breach === 'maxMemoryBytes' && strikes > MAX_STRIKES) this.kill(breach);
      restMs =
        isBusy || isInCall ? Math.max(BUSY_MS, Math.min(IDLE_MS, (performance.now() - start) / BUSY_SHARE)) : IDLE_MS;
      const folders = this.latest.map(({ folder }) => folder);
      this.meter?.readCpu(folders);
      await this.meter?.addUpMemory(folders, this.sharedBytes);
    }
  }

  async sampleFiles(): Promise<void> {
    const { session } = this;
    const [scratch, ...sandbox] = session.folders as [WatchedJob['folders'][number], ...WatchedJob['folders']];
    const getSince = (): number => session.terms.sinceMs;
    const moving = sandbox.map(({ path }) => Object.defineProperty({ path, sinceMs: 0 }, 'sinceMs', { get: getSince }));
    const measureWrites = followWrites({ ...session, limits: session.terms.limits, folders: [scratch, ...moving] });
    const measureNameless = followNameless();
    const mustShow = !isHidden(`/proc/${session.tree.root}`);
    let [seen, lookedAt, atMs, costMs, hidings] = [0, 0, 0, 0, 0];
    let excess: { bytes: number; since: number; last: number } | undefined;
    while (await this.rest(seen === this.activity && !this.terms.isInCall ? IDLE_MS : BUSY_MS)) {
      const start = performance.now();
      // The host has dropped what was reported until then.
      const isDropped = this.terms.clearedAtMs >= atMs;
      const restMs =
        seen === this.activity && !isDropped ? Math.max(IDLE_FILES_MS, costMs / IDLE_SHARE) : costMs / BUSY_SHARE;
      if (start < lookedAt + restMs) continue;
      seen = this.activity;
      atMs = Date.now();
      const folders = this.latest.map(({ folder }) => folder);
      const nameless = await measureNameless(folders);
      this.sharedBytes = nameless.memoryBytes;
      const hidden = mustShow ? this.latest.filter(({ folder }) => isHidden(findLiveThread(folder))) : [];
      hidings = hidden.length > 0 ? hidings + 1 : 0;
      if (hidings > MAX_HIDINGS) this.punish('hidden', hidden);

      const measure = (): Promise<number> => measureWrites().then((bytes) => bytes + nameless.diskBytes, countTooDeep);
      const { sinceMs, limits } = this.terms;
      let bytes = await measure();
      // The files of two calls may have been added up.
      if (bytes > limits.maxWriteBytes && this.terms.sinceMs !== sinceMs) bytes = await measure();
      const isOver = bytes > this.terms.limits.maxWriteBytes;
      // The host cannot take back a file that has no name.
      const clearedAtMs = nameless.diskBytes <= limits.maxWriteBytes ? this.terms.clearedAtMs : 0;
      if (!isOver || (excess && excess.since <= clearedAtMs)) excess = undefined;
      if (isOver && atMs > clearedAtMs && (bytes > (excess?.bytes ?? 0) || bytes === Infinity)) {
        // A little more after a rest is a new breach, and no sign that the last one could not be stopped.
        const isNew = !excess || (atMs - excess.last > CELL_MS / 2 && bytes < 2 * limits.maxWriteBytes);
        excess = { bytes, since: isNew || !excess ? atMs : excess.since, last: Date.now() };
        this.holdWrites({ breach: bytes === Infinity ? 'depth' : 'maxWriteBytes', atMs }, excess.last - excess.since);
      }
      [lookedAt, costMs] = [performance.now(), performance.now() - start];
    }
  }

  private get terms(): SessionTerms {
    const { session } = this;
    for (let next; (next = receiveMessageOnPort(session.port));) session.terms = next.message as SessionTerms;
    return session.terms;
  }

  private async rest(ms: number): Promise<boolean> {
    await sleep(ms);
    return readState(this.session.state) === 'running';
  }

  /** The interpreters count as one, as a call's own does. */
  private holdProcesses(): Breach | undefined {
    const { others } = sortMembers(this.latest, this.terms);
    const oldestFirst = others.toSorted((left, right) => left.startTicks - right.startTicks);
    return this.punish('maxProcesses', oldestFirst.slice(this.terms.limits.maxProcesses - 1));
  }

  /** The process that has grown most goes, so that a table which fitted before does not pay for a leak beside it. */
  private async holdMemory(before: Member[]): Promise<Breach | undefined> {
    const { maxMemoryBytes } = this.terms.limits;
    const folders = this.latest.map(({ folder }) => folder);
    const bytes = await measureMemory(folders, this.sharedBytes, maxMemoryBytes);
    if (bytes <= maxMemoryBytes) return undefined;
    this.meter?.noteMemory(bytes);
    const { interpreters, checkpoints, others } = sortMembers(this.latest, this.terms);
    const costly = checkpoints.filter(
      ({ folder }) => readSize(readProc(`${folder}/smaps_rollup`) ?? '', 'Private_Dirty') > maxMemoryBytes / 4,
    );
    if (costly.length > 0) {
      this.members.signal(
        costly.map(({ pid }) => pid),
        'SIGKILL',
      );
      return 'maxMemoryBytes';
    }
    const sizes = new Map(before.map(({ pid, residentPages }) => [pid, residentPages]));
    const score = ({ pid, residentPages }: Member): number => 1.01 * residentPages - (sizes.get(pid) ?? 0);
    const ranked = [...interpreters, ...others].sort((left, right) => score(right) - score(left));
    this.punish('maxMemoryBytes', ranked.slice(0, 1));
    return 'maxMemoryBytes';
  }

  /** Nothing tells who writes. The host's own thread stops the call and removes the files; this is for when that fails. */
  private holdWrites(sighting: Sighting, forMs: number): void {
    const { breach } = sighting;
    this.session.port.postMessage(sighting);
    if (forMs > CELL_MS) this.kill(breach);
    else if (forMs > BACKGROUND_MS) this.punish(breach, sortMembers(this.latest, this.terms).others);
  }

  private punish(breach: Breach, culprits: Member[]): Breach | undefined {
    if (culprits.length === 0 || readState(this.session.state) !== 'running') return undefined;
    this.session.port.postMessage({ breach, atMs: this.latestAtMs } satisfies Sighting);
    this.members.signal(
      culprits.map(({ pid }) => pid),
      'SIGKILL',
    );
    return breach;
  }
}

function countTooDeep(error: unknown): number {
  if (error instanceof Refusal || hasCode(error, 'ENAMETOOLONG')) return Infinity;
  throw error;
}
