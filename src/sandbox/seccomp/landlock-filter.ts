import { SINCE } from '../landlock/abi.js';
import { ALLOW, argument, ASK_LISTENER, ASK_TRACER, type Block, fail, match, matchAnyBit, SKIP } from './bpf.js';
import { buildFilter, filterIoctls, filterSockets, type Rule } from './filters.js';
import type { Syscall } from './syscalls.js';

const METADATA: Syscall[] = ['chmod', 'fchmod', 'fchmodat', 'fchmodat2', 'utimensat'];
const REGROUPING: Syscall[] = ['setsid', 'setpgid'];
const MOVES: Syscall[] = ['rename', 'renameat', 'renameat2'];
const LINKS: Syscall[] = ['link', 'linkat'];
const SIGNALS: Syscall[] = ['kill', 'tkill', 'tgkill', 'rt_sigqueueinfo', 'rt_tgsigqueueinfo'];

const [O_ACCMODE, O_TRUNC, F_SETOWN, F_SETOWN_EX, NEW_LISTENER] = [3, 0o1000, 8, 15, 1 << 3];
/** FIOSETOWN and SIOCSPGRP, which name whom a socket signals. */
const OWNER_IOCTLS = [0x8901, 0x8902];

const [OPEN_PEER_TERMINAL, SOL_SOCKET, SO_REUSEPORT, MSG_FASTOPEN] = [0x5441, 1, 15, 0x20000000];

export interface LandlockTerms {
  abi: number;
  network: boolean;
  /** Whether the supervisor can take hold of a tool's socket. */
  canRelay: boolean;
  /** Whether the cell may read the host's terminals. */
  seesTerminals: boolean;
}

/** Closes what this version of Landlock leaves open. Only a listener can give a tool a descriptor; a tracer cannot. */
export function buildLandlockFilter(terms: LandlockTerms, supervisor: 'listens' | 'traces'): Buffer {
  const { abi, seesTerminals } = terms;
  const isListening = supervisor === 'listens';
  const ask = isListening ? ASK_LISTENER : ASK_TRACER;
  const verdicts: [number, Block][] = [
    ...(abi < SINCE.signals ? OWNER_IOCTLS : []).map((request): [number, Block] => [request, fail('EPERM')]),
    [OPEN_PEER_TERMINAL, isListening ? ask : fail('EACCES')],
  ];
  const ifOwn = (index: number): Block => match(argument(index), [[0, ALLOW]], fail('EPERM'));
  const unless = (version: number, ...rules: Rule[]): Rule[] => (abi < version ? rules : []);
  const owners: [number, Block][] = [
    [F_SETOWN, ask],
    [F_SETOWN_EX, fail('EPERM')],
  ];
  return buildFilter([
    [['openat'], filterOpening(2, abi)],
    [['open'], filterOpening(1, abi)],
    // Its flags are in memory, where a filter cannot read them. Its callers fall back on openat.
    [['openat2'], fail('ENOSYS')],
    [['ioctl'], filterIoctls({ terminals: abi >= SINCE.deviceIoctls || !seesTerminals, verdicts })],
    ...filterNetwork(terms, isListening),
    [[...METADATA, ...REGROUPING, ...LINKS], ask],
    // A listener's verdict outranks a tracer's, so with one of its own a tool could answer for the supervisor.
    [['seccomp'], matchAnyBit(argument(1), NEW_LISTENER, fail('EBUSY'), ALLOW)],
    [['utime', 'utimes', 'futimesat'], fail('EPERM')],
    [['prlimit64', 'sched_setaffinity', 'sched_setscheduler', 'sched_setparam', 'sched_setattr'], ifOwn(0)],
    [['setpriority'], match(argument(0), [[0, ifOwn(1)]], fail('EPERM'))],
    [['ioprio_set'], match(argument(0), [[1, ifOwn(1)]], fail('EPERM'))],
    [['shmget', 'shmat', 'shmctl', 'semget', 'semop', 'semctl', 'semtimedop'], fail('ENOSYS')],
    [['msgget', 'msgsnd', 'msgrcv', 'msgctl', 'mq_open', 'mq_unlink'], fail('ENOSYS')],
    ...unless(SINCE.moves, [MOVES, ask]),
    ...unless(SINCE.truncation, [['truncate'], ask]),
    ...unless(
      SINCE.signals,
      [SIGNALS, ask],
      [['fcntl'], match(argument(1), owners, ALLOW)],
      // A tool could swap the descriptor after a check. Its callers fall back on kill.
      [['pidfd_send_signal'], fail('ENOSYS')],
    ),
  ]);
}

/** Where Landlock does not govern Unix sockets, a tool has them only if the supervisor makes every `connect`. */
function filterNetwork({ abi, network, canRelay }: LandlockTerms, isListening: boolean): Rule[] {
  const isGoverned = abi >= SINCE.unixSockets;
  const makesConnections = isListening && (!network || (canRelay && !isGoverned));
  const unix = isGoverned ? 'all' : makesConnections ? 'streams' : 'none';
  const internet = network ? 'open' : isListening ? 'supervised' : 'none';
  const rules: Rule[] = [[['socket'], filterSockets({ internet, unix })]];
  if (makesConnections) rules.push([['connect'], ASK_LISTENER]);
  if (network) return rules;
  // Fast Open connects as it sends. A shared port would take some of the connections to a listener of the host's.
  const sending = (flags: number): Block => matchAnyBit(argument(flags), MSG_FASTOPEN, fail('ENOTSUP'), ALLOW);
  return [
    ...rules,
    [['sendmsg'], sending(2)],
    [['sendto', 'sendmmsg'], sending(3)],
    [['setsockopt'], match(argument(1), [[SOL_SOCKET, match(argument(2), [[SO_REUSEPORT, SKIP]], ALLOW)]], ALLOW)],
  ];
}

/**
 * Access mode 3 is neither reading nor writing, so Landlock asks no right for it, yet it opens a device and can
 * truncate. Before Landlock governs truncation, only a file that is opened for writing may be emptied.
 */
function filterOpening(flags: number, abi: number): Block {
  const refused = [O_ACCMODE, O_ACCMODE | O_TRUNC, ...(abi < SINCE.truncation ? [O_TRUNC] : [])];
  const cases = refused.map((value): [number, Block] => [value, fail('EACCES')]);
  return match(argument(flags), cases, ALLOW, O_ACCMODE | O_TRUNC);
}
