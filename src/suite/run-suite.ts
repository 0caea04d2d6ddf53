import { setMaxListeners } from 'node:events';
import { onAbort } from '../base/abort.js';
import { withPublicErrors } from '../base/errors.js';
import { InlineToolError } from '../index.js';
import { askForHost } from './adapters/ask-adapter.js';
import type { HostAdapter } from './adapters/host-adapter.js';
import { messageOf } from './excerpt.js';
import { pinHost, type PinnedHost, pinSkill, pinSuite, readFixtures } from './pins.js';
import { runOnWorkers } from './remote/run-on-workers.js';
import { type Attempt, createRunId, type Run, RUN_VERSION, summarizeCase } from './run.js';
import { runAttempt } from './run-attempt.js';
import { parseRunOptions, type RunOptions } from './run-options.js';
import type { Suite } from './suite.js';
import { createTally } from './tally.js';
import { combineVerdicts } from './verdict.js';
import type { Work } from './work.js';

const CANCELLED = 'The run was cancelled.';

/** Runs each case `repeats` times, each attempt in a workspace of its own. Resolves whatever the adapter does. */
export function runSuite(suite: Suite, adapter: HostAdapter, options?: RunOptions): Promise<Run> {
  return withPublicErrors(async () => {
    const settings = parseRunOptions(suite, adapter, options);
    const { repeats, redisUrl, store } = settings;
    const [start, startedAt] = [performance.now(), new Date().toISOString()];
    const fixtures = await readFixtures(suite);
    const [skillPin, suitePins] = [await pinSkill(suite.skill), pinSuite(suite, fixtures)];

    const id = createRunId(startedAt);
    const tally = createTally(suite.cases, repeats, settings.onProgress);
    const pinned = await untilCancelled(settings.signal, (signal) => {
      const work = { id, suite, fixtures, settings, tally, signal };
      return redisUrl === undefined ? runHere(work, adapter) : runOnWorkers(work, redisUrl);
    });
    tally.abandon(CANCELLED);

    const { host, model, systemPrompt } = pinned ?? pinHost({ name: 'none', mode: 'observed' });
    const attempts = suite.cases.map((): Attempt[] => []);
    for (const { caseIndex, attempt } of tally.slots) attempts[caseIndex]?.push(attempt as Attempt);
    const cases = suite.cases.map((each, index) =>
      summarizeCase(each.id, suitePins.cases.get(each.id), attempts[index] ?? []),
    );
    const wasUnconfined = tally.slots.some(({ attempt }) => attempt?.evidence?.enforced === false);
    const run: Run = {
      ...{ version: RUN_VERSION, id, suite: suite.name, skill: suite.skill.name },
      ...{ startedAt, durationMs: Math.round(performance.now() - start), repeats, measurement: repeats > 1 },
      host: wasUnconfined ? { ...host, mode: 'observed' } : host,
      pins: { skill: skillPin, model, systemPrompt, suite: suitePins.suite },
      verdict: combineVerdicts(cases),
      cases,
    };
    try {
      await store?.save(run);
    } catch (cause) {
      const message = `The run ended but was not saved (${messageOf(cause)}). It is in this error's "run".`;
      throw Object.assign(new InlineToolError('internal', message, { cause }), { run });
    }
    return run;
  });
}

async function runHere(work: Work, adapter: HostAdapter): Promise<PinnedHost | undefined> {
  const { suite, fixtures, settings, tally, signal } = work;
  const host = await askForHost(adapter, signal).catch((error: unknown) => {
    tally.abandon(signal.aborted ? CANCELLED : `The adapter did not describe itself: ${messageOf(error)}`);
  });
  if (!host) return undefined;
  // The lanes share one iterator, so each slot is taken once.
  const waiting = tally.slots.values();
  const runLane = async (): Promise<void> => {
    for (const slot of waiting) {
      if (signal.aborted) return;
      const { number } = slot;
      const testCase = { ...slot.testCase, timeoutMs: settings.timeoutMs ?? slot.testCase.timeoutMs };
      const fixture = fixtures.get(testCase.fixture);
      tally.record(slot, await runAttempt({ adapter, host, skill: suite.skill, testCase, fixture, number, signal }));
    }
  };
  await Promise.all(Array.from({ length: Math.min(settings.concurrency, tally.slots.length) }, runLane));
  return pinHost(host, settings.timeoutMs);
}

/** A signal of our own has a reason fit for the record, and takes a listener from every running attempt. */
async function untilCancelled<T>(
  given: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  setMaxListeners(Infinity, controller.signal);
  const unwatch = onAbort(given, () => controller.abort(new Error(CANCELLED)));
  return work(controller.signal).finally(unwatch);
}
