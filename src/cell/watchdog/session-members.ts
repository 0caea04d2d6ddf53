import type { Member } from '../../sandbox/tree-members.js';

/** As `checkpoint.py` names its sleeping fork. */
const CHECKPOINT = '(checkpoint)';
/** The last one may still be dying. */
const MAX_CHECKPOINTS = 2;

export interface OwnProcesses {
  /** The keeper's shells, of which each starts one runner at a time. */
  tenders: number[];
  helpers: number[];
  interpreters: number[];
}

/**
 * Tells a session's own live processes from those that its tools started. A tool can pass a few of its own off as ours,
 * which saves them a place under `maxProcesses` and nothing else.
 */
export function sortMembers(
  members: Member[],
  own: OwnProcesses,
): Record<'interpreters' | 'checkpoints' | 'others', Member[]> {
  const live = members.filter(({ pid, isZombie }) => !isZombie && !own.helpers.includes(pid));
  const starting = own.tenders.flatMap((tender) => findStarting(live, tender, own));
  const interpreters = live.filter((each) => own.interpreters.includes(each.pid) || starting.includes(each));
  const rest = live.filter((each) => !interpreters.includes(each));
  const checkpoints = rest.filter(({ name }) => name === CHECKPOINT).slice(-MAX_CHECKPOINTS);
  return { interpreters, checkpoints, others: rest.filter((each) => !checkpoints.includes(each)) };
}

/** A runner that has yet to say who it is: a tender's child, and that one's first. */
function findStarting(live: Member[], tender: number, own: OwnProcesses): Member[] {
  const runner = live.find(({ parent }) => parent === tender);
  if (!runner || own.interpreters.includes(runner.pid)) return [];
  return [runner, ...live.filter(({ parent }) => parent === runner.pid).slice(0, 1)];
}
