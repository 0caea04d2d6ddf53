import { ALLOW, argument, type Block, fail, match, matchAnyBit } from './bpf.js';
import { buildFilter, filterIoctls, filterSockets, type Rule } from './filters.js';
import type { Syscall } from './syscalls.js';

/** The first version of Landlock's ABI that governs each. `docs/security.md` says what stands in before it. */
export const SINCE = { moves: 2, truncation: 3, deviceIoctls: 5, signals: 6, unixSockets: 9 };

const METADATA: Syscall[] = ['chmod', 'fchmod', 'fchmodat', 'fchmodat2', 'utimensat'];
const REGROUPING: Syscall[] = ['setsid', 'setpgid'];
const MOVES: Syscall[] = ['rename', 'renameat', 'renameat2'];
const LINKS: Syscall[] = ['link', 'linkat'];
const SIGNALS: Syscall[] = ['kill', 'tkill', 'tgkill', 'rt_sigqueueinfo', 'rt_tgsigqueueinfo'];
/** Every call that may be left to the supervisor. */
export const SUPERVISED: Syscall[] = [...METADATA, ...REGROUPING, ...MOVES, ...LINKS, ...SIGNALS, 'truncate', 'fcntl'];

const [O_ACCMODE, O_TRUNC, F_SETOWN, F_SETOWN_EX, NEW_LISTENER] = [3, 0o1000, 8, 15, 1 << 3];
/** FIOSETOWN and SIOCSPGRP, which name whom a socket signals. */
const OWNER_IOCTLS = [0x8901, 0x8902];

/** Closes what this version of Landlock leaves open. `ask` is the verdict that hands a call to the supervisor. */
export function buildLandlockFilter({ abi, network, ask }: { abi: number; network: boolean; ask: Block }): Buffer {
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
    [
      ['ioctl'],
      filterIoctls({ terminals: abi >= SINCE.deviceIoctls, refused: abi < SINCE.signals ? OWNER_IOCTLS : [] }),
    ],
    [['socket'], filterSockets({ internet: network, unix: abi >= SINCE.unixSockets })],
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

/**
 * Access mode 3 is neither reading nor writing, so Landlock asks no right for it, yet it opens a device and can
 * truncate. Before Landlock governs truncation, only a file that is opened for writing may be emptied.
 */
function filterOpening(flags: number, abi: number): Block {
  const refused = [O_ACCMODE, O_ACCMODE | O_TRUNC, ...(abi < SINCE.truncation ? [O_TRUNC] : [])];
  const cases = refused.map((value): [number, Block] => [value, fail('EACCES')]);
  return match(argument(flags), cases, ALLOW, O_ACCMODE | O_TRUNC);
}
