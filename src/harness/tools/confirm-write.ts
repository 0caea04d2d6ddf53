import { type Draft, InlineToolError, type SkillContext } from '../../index.js';
import type { WriteRequest } from '../options.js';
import { deny, denyLate, type Verdict } from '../outcome.js';
import type { TurnParts } from '../turn-parts.js';
import { awaitStop } from './await-stop.js';

interface Terms {
  context: SkillContext;
  confirmWrite: (request: WriteRequest) => unknown;
  toolName: string;
}

const NOT_KEPT = "the tool's file changes were not kept";

/** Runs a call in a draft of its own and commits that draft, so what lands is the very bytes that were approved. */
export async function runConfirmed(
  { budget: { deadline }, state }: TurnParts,
  { context, confirmWrite, toolName }: Terms,
  runIn: (draft: Draft) => Promise<Verdict>,
): Promise<Verdict> {
  const { signal } = deadline;
  const draft = await context.draft();
  try {
    const verdict = await runIn(draft);
    if (!verdict.changes?.length) return verdict;
    const request = await deadline.race(async () => ({ changes: await draft.changes(), diff: await draft.diff() }));
    const answer =
      request &&
      (await deadline
        .race(() => confirmWrite({ toolName, ...request.value, signal }))
        .catch((error: unknown) => state.report('confirmWrite', error)));
    if (deadline.check()) return denyLate(deadline, NOT_KEPT);
    if (answer?.value !== true) {
      return deny('write_denied', `The write was not approved, so ${NOT_KEPT}.`, 'Do not try it again unasked.');
    }
    const landed = await awaitStop(deadline, (onCommit) => draft.commit({ toolName, signal, onCommit }));
    return landed ? verdict : denyLate(deadline, NOT_KEPT);
  } catch (error) {
    if (error instanceof InlineToolError && error.code === 'cancelled') return denyLate(deadline, NOT_KEPT);
    throw error;
  } finally {
    // Not awaited: it waits for a killed call to report. The context's close() waits for it in turn.
    draft.discard().catch(() => undefined);
  }
}
