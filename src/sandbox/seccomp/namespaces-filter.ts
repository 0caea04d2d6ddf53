import { SINCE } from '../landlock/abi.js';
import { ALLOW, argument, ASK_LISTENER, matchAnyBit } from './bpf.js';
import { buildFilter, filterIoctls, filterSockets, type Rule } from './filters.js';

const CLONE_THREAD = 0x10000;

export interface NamespacesTerms {
  /** Of Landlock; 0 where there is none. */
  abi: number;
  /** Whether the supervisor can take hold of a tool's socket. */
  canRelay: boolean;
  hasOverlay: boolean;
  capsProcesses: boolean;
}

/**
 * A read-only mount does not stop `connect`, so a tool has Unix sockets only where Landlock or the supervisor judges
 * them. The supervisor also renames folders in an overlay, and makes room for each thread under the cap on processes.
 */
export function buildNamespacesFilter(terms: NamespacesTerms, supervisor: 'listens' | 'absent'): Buffer {
  const isListening = supervisor === 'listens';
  const isGoverned = terms.abi >= SINCE.unixSockets;
  const isRelayed = isListening && terms.canRelay && !isGoverned;
  const rules: Rule[] = [
    [['ioctl'], filterIoctls({ terminals: true })],
    [['socket'], filterSockets({ internet: 'open', unix: isGoverned ? 'all' : isRelayed ? 'streams' : 'none' })],
  ];
  if (isRelayed) rules.push([['connect'], ASK_LISTENER]);
  if (isListening && terms.hasOverlay) rules.push([['rename', 'renameat', 'renameat2'], ASK_LISTENER]);
  // A C library blocks signals while it starts a thread, so none interrupts the wait. It does not for a fork.
  const asksForThreads = isListening && terms.capsProcesses;
  return buildFilter(rules, asksForThreads ? matchAnyBit(argument(0), CLONE_THREAD, ASK_LISTENER, ALLOW) : ALLOW);
}
