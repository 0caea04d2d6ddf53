import type { Member } from '../../sandbox/tree-members.js';

/** As `checkpoint.py` names its sleeping fork. */
const CHECKPOINT = '(checkpoint)';
/** The last one may still be dying. */
const MAX_CHECKPOINTS = 2;

/**
 * Tells a session's own live processes from those that its tools started. A tool can pass a few of its own off as ours,
 * which saves them a place under `maxProcesses` and nothing else.
 */
export function sortMembers(
  members: Member[],
  own: { helpers: number[]; interpreters: number[] },
): Record<'interpreters' | 'checkpoints' | 'others', Member[]> {
  const live = members.filter(({ pid, isZombie }) => !isZombie && !own.helpers.includes(pid));
  const interpreters = live.filter(({ pid }) => own.interpreters.includes(pid));
  const rest = live.filter((each) => !interpreters.includes(each));
  const checkpoints = rest.filter(({ name }) => name === CHECKPOINT).slice(-MAX_CHECKPOINTS);
  return { interpreters, checkpoints, others: rest.filter((each) => !checkpoints.includes(each)) };
}
