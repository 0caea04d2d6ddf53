import { setTimeout } from 'node:timers/promises';
import { unlessAborted } from '../../base/abort.js';
import { InlineToolError } from '../../index.js';
import { toCanonicalJson } from '../digest.js';
import { messageOf } from '../excerpt.js';
import type { PinnedHost } from '../pins.js';
import { toUnknown } from '../run.js';
import type { Slot } from '../tally.js';
import { waitAtMost } from '../time-limit.js';
import type { Work } from '../work.js';
import { Dispatch } from './dispatch.js';
import { excuseWithheld } from './excuse-withheld.js';
import { packParcel } from './parcel.js';
import { BEAT_MS, type Report, reportSchema } from './protocol.js';
import { connect } from './server.js';

const POLL_MS = 50;
const MIN_PATIENCE_MS = 5000;
const UPLOAD_MS = 120_000;
const WITHDRAW_MS = 2000;

/** The slots that were run under one set of a host's pins. */
type Hosts = Map<string, { pinned: PinnedHost; slots: Slot[] }>;

interface Remote extends Work {
  dispatch: Dispatch;
  address: string;
  hosts: Hosts;
  withheld: string[];
}

/** Throws if it fails before any attempt is done. After that it keeps what it has, and the rest is `unknown`. */
export async function runOnWorkers(work: Work, url: string): Promise<PinnedHost | undefined> {
  const { id, suite, fixtures, tally, signal } = work;
  const parcel = await packParcel(suite, fixtures);
  const server = await connect(url);
  const dispatch = new Dispatch(server, id, parcel);
  const remote: Remote = { ...work, dispatch, address: server.address, hosts: new Map(), withheld: parcel.withheld };
  try {
    await waitForWorker(remote);
    for (const request of dispatch.listRequests(tally.slots)) await ask(remote, request(), UPLOAD_MS);
    await collectReports(remote);
  } catch (error) {
    const isEmpty = tally.slots.every(({ attempt }) => !attempt);
    if (isEmpty && !signal.aborted) throw new InlineToolError('unavailable', messageOf(error), { cause: error });
    tally.abandon(messageOf(signal.aborted ? signal.reason : error));
  } finally {
    await waitAtMost(dispatch.withdraw(), WITHDRAW_MS);
    server.redis.disconnect();
  }
  return keepOneHost(remote.hosts);
}

async function waitForWorker(remote: Remote): Promise<void> {
  const deadline = performance.now() + remote.settings.waitMs;
  while (!(await ask(remote, remote.dispatch.hasWorker()))) {
    if (performance.now() > deadline) throw refuseWorkerless(remote);
    await setTimeout(POLL_MS);
  }
}

async function collectReports(remote: Remote): Promise<void> {
  const { dispatch, tally, settings, address } = remote;
  let [checkedAt, workerSeenAt] = [performance.now(), performance.now()];
  while (!tally.isComplete()) {
    await setTimeout(POLL_MS);
    let trouble: Error | undefined;
    if (performance.now() - checkedAt > BEAT_MS) {
      const checks = Promise.all([dispatch.renew(), dispatch.isQueueEmpty(), dispatch.hasWorker()]);
      const [isKept, isDrained, hasWorker] = await ask(remote, checks);
      checkedAt = performance.now();
      if (hasWorker) workerSeenAt = checkedAt;
      if (checkedAt - workerSeenAt > settings.waitMs) trouble = refuseWorkerless(remote);
      if (!isKept || isDrained)
        trouble = new Error(`The Redis server at ${address} lost the run's jobs. Run it again.`);
    }
    // A worker reports before its job leaves the queue, so after the checks, this sees all that there will be.
    for (const text of await ask(remote, dispatch.readNewReports())) noteReport(remote, parseReport(text));
    if (trouble && !tally.isComplete()) throw trouble;
  }
}

/** A job that was taken for lost can report twice. The first report stands. */
function noteReport({ tally, hosts, withheld }: Remote, report: Report | undefined): void {
  const slot = report && tally.slots[report.slot];
  if (!slot || slot.attempt) return;
  tally.record(slot, excuseWithheld(report.attempt, withheld));
  if (!report.pinned) return;
  const key = toCanonicalJson(report.pinned);
  if (!hosts.has(key)) hosts.set(key, { pinned: report.pinned, slots: [] });
  hosts.get(key)?.slots.push(slot);
}

function parseReport(text: string): Report | undefined {
  try {
    return reportSchema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/** A run has one set of pins: those of the workers that judged most. A rate over two models would measure neither. */
function keepOneHost(hosts: Hosts): PinnedHost | undefined {
  const countJudged = (slots: Slot[]): number => slots.filter(({ attempt }) => attempt?.verdict !== 'unknown').length;
  const [main, ...others] = [...hosts.values()].sort(
    (left, right) => countJudged(right.slots) - countJudged(left.slots),
  );
  for (const { pinned, slots } of others) {
    const pin = pinned.model === main?.pinned.model ? 'systemPrompt' : 'model';
    const reason = `Its worker's ${pin} pin differs from the other workers'. Start them all with the same options.`;
    for (const slot of slots) slot.attempt = toUnknown(slot.number, reason);
  }
  return main?.pinned;
}

async function ask<T>({ settings, signal, address }: Remote, request: Promise<T>, minMs = MIN_PATIENCE_MS): Promise<T> {
  const maxMs = Math.max(settings.waitMs, minMs);
  const answer = unlessAborted(request, signal);
  if (!(await waitAtMost(answer, maxMs))) {
    throw new Error(`The Redis server at ${address} has not answered for ${maxMs / 1000} s. Check that it is up.`);
  }
  return answer.catch((error: unknown) => {
    throw new Error(`The Redis server at ${address} refused a request: ${messageOf(error)}`, { cause: error });
  });
}

function refuseWorkerless({ address, settings }: Remote): Error {
  const problem = `No worker has been on ${address} for ${settings.waitMs / 1000} s`;
  return new Error(`${problem}. Start one with "inline-tool worker --redis URL", or wait longer with --wait.`);
}
