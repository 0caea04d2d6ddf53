// The watchdog's thread. It samples each job's totals, which no per-process limit of the kernel covers.
import { setTimeout as sleep } from 'node:timers/promises';
import { parentPort } from 'node:worker_threads';
import { hasCode, Refusal } from '../../base/errors.js';
import { followTree, killTree } from '../../sandbox/process-tree.js';
import { readStatus } from '../../sandbox/processes.js';
import { findLiveThread, isHidden, MAX_HIDINGS, measureMemory } from './memory.js';
import { Meter } from './meter.js';
import { followNameless } from './nameless.js';
import { guardSession, type WatchedSession } from './session-guard.js';
import { type Breach, decide, readState, type WatchedJob } from './watched-job.js';
import { followWrites } from './writes.js';

/** A short call ends before its first sample. */
const FIRST_SAMPLE_MS = 10;
const SAMPLE_MS = 20;
/** A walk of many files is repeated less often, so that it takes at most this share of a core. */
const WALK_SHARE = 0.2;

parentPort
  ?.on('message', (job: WatchedJob | WatchedSession) => void ('port' in job ? guardSession(job) : watch(job)))
  .postMessage('online');

async function watch(job: WatchedJob): Promise<void> {
  const { limits, state, tree } = job;
  const isRunning = (): boolean => readState(state) === 'running' && !hasEnded(job.pid);
  const [meter, list] = [new Meter(tree, job.meter), followTree(tree)];
  const stop = (breach: Breach): void => {
    // The other limits are overshot for as long as this takes.
    if (isRunning()) meter.readSome(breach === 'timeoutMs' ? list : () => processes.slice(0, 4));
    if (isRunning() && decide(state, breach)) killTree(tree);
  };
  const fail = (error: unknown): void =>
    stop(error instanceof Refusal ? 'depth' : hasCode(error, 'ENAMETOOLONG') ? 'tooLong' : 'blind');
  const checkTime = (): void => {
    const leftMs = Number(Atomics.load(job.deadline, 0) - process.hrtime.bigint()) / 1e6;
    // A stopped clock seems to have more than all its time left, and may go on at any moment.
    const restMs = leftMs > limits.timeoutMs + 1 ? SAMPLE_MS : Math.min(Math.ceil(leftMs) + 1, 2 ** 31 - 1);
    if (leftMs <= 0) stop('timeoutMs');
    else timer = setTimeout(checkTime, restMs);
  };
  let timer: NodeJS.Timeout | undefined;
  checkTime();
  let [processes, sharedBytes]: [string[], number] = [[], 0];

  const sampleProcesses = async (): Promise<void> => {
    for (await sleep(FIRST_SAMPLE_MS); isRunning(); await sleep(SAMPLE_MS)) {
      processes = list();
      if (processes.length > limits.maxProcesses) stop('maxProcesses');
      else await holdMemory();
    }
  };
  const holdMemory = async (): Promise<void> => {
    const bytes = await measureMemory(processes, sharedBytes, limits.maxMemoryBytes);
    if (bytes <= limits.maxMemoryBytes) return;
    meter.noteMemory(bytes);
    stop('maxMemoryBytes');
  };
  const sampleUsage = async (): Promise<void> => {
    for (let restMs = FIRST_SAMPLE_MS; await sleep(restMs, true).then(isRunning);) {
      const start = performance.now();
      meter.read(processes);
      restMs = Math.max(SAMPLE_MS, (performance.now() - start) / WALK_SHARE);
      await meter.addUpMemory(processes, sharedBytes);
    }
  };
  const sampleFiles = async (): Promise<void> => {
    await sleep(FIRST_SAMPLE_MS);
    if (!isRunning()) return;
    const [measureNameless, measureWrites] = [followNameless(), followWrites(job)];
    // With no sandbox, honest programs hide. Where the host may not look into any process, the tool has hidden nothing.
    const mustShow = tree.kind !== 'plain' && !isHidden(`/proc/${tree.root}`);
    let hidings = 0;
    for (let restMs = SAMPLE_MS - FIRST_SAMPLE_MS; await sleep(restMs, true).then(isRunning);) {
      const start = performance.now();
      const nameless = await measureNameless(processes);
      sharedBytes = nameless.memoryBytes;
      if (mustShow && processes.map(findLiveThread).some(isHidden) && ++hidings > MAX_HIDINGS) stop('hidden');
      if (nameless.diskBytes + (await measureWrites()) > limits.maxWriteBytes) stop('maxWriteBytes');
      restMs = Math.max(SAMPLE_MS, (performance.now() - start) / WALK_SHARE);
    }
  };
  await Promise.all([sampleProcesses().catch(fail), sampleFiles().catch(fail), sampleUsage().catch(fail)]);
  clearTimeout(timer);
}

/** While the host's own thread is busy, a job can be over without its word, and the cell's ids given out again. */
function hasEnded(pid: number): boolean {
  try {
    return process.platform === 'linux' && readStatus(`/proc/${pid}`)?.isZombie !== false;
  } catch {
    return false;
  }
}
