import { type Deadline, raceWithin } from '../deadline.js';

/** How long after the cutoff a killed call is given to report. */
const GRACE_MS = 100;

/**
 * Waits for work that the deadline's signal stops. After the cutoff the core may spend seconds on reading what a dead
 * tool wrote; none of that can be kept, so the turn goes without it. A commit that had begun is another matter: it
 * changes the directory, so it is waited for however long it takes.
 */
export async function awaitStop<T>(
  deadline: Deadline,
  work: (onCommit: () => void) => Promise<T>,
): Promise<T | undefined> {
  const commit = { hasBegun: false };
  const running = work(() => (commit.hasBegun = true));
  running.catch(() => undefined);
  const done =
    (await deadline.race(() => running)) ??
    (await raceWithin(deadline.remainingMs + GRACE_MS, undefined, () => running));
  return done ? done.value : commit.hasBegun ? running : undefined;
}
