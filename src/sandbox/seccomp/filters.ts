import {
  ALLOW,
  ARCHITECTURE,
  argument,
  ASK_SUPERVISOR,
  assemble,
  type Block,
  fail,
  insistOn,
  match,
  matchAnyBit,
  NUMBER,
  SKIP,
} from './bpf.js';
import { AUDIT_ARCHITECTURE, numberOf, type Syscall } from './syscalls.js';

type Rule = [calls: Syscall[], verdict: Block];

const [AF_UNIX, AF_INET, AF_INET6, AF_NETLINK] = [1, 2, 10, 16];
const [SOCK_STREAM, SOCK_DGRAM, SOCK_SEQPACKET, SOCK_TYPE_MASK] = [1, 2, 5, 0xf];
const [CLONE_NEWUSER, X32_CALL, TIOCSTI, O_TRUNC_AND_ACCESS, O_TRUNC] = [
  0x10000000, 0x40000000, 0x5412, 0o1003, 0o1000,
];
/** FICLONE, FICLONERANGE, FS_IOC_GETFLAGS, FS_IOC_FIEMAP. */
const FILE_IOCTLS = [0x40049409, 0x4020940d, 0x80086601, 0xc020660b];
const [TERMINAL_IOCTLS, SOCKET_IOCTLS] = [0x5400, 0x8900];

/** The calls that Landlock's supervisor makes on a cell's behalf, and two that it has to let through. */
export const SUPERVISED: Syscall[] = ['chmod', 'fchmod', 'fchmodat', 'fchmodat2', 'utimensat', 'setsid', 'setpgid'];

/** Namespaces do the rest. Unix sockets are refused, since a read-only mount does not stop `connect`. */
export function buildBubblewrapFilter(): Buffer {
  return build([[['socket'], filterSockets({ internet: true, unix: false })]]);
}

/** Closes what Landlock leaves open: metadata, sockets, other processes' settings and System V IPC. */
export function buildLandlockFilter(options: { network: boolean; unixSockets: boolean; truncation: boolean }): Buffer {
  const ifOwn = (index: number): Block => match(argument(index), [[0, ALLOW]], fail('EPERM'));
  const refuseTruncation = (index: number): Block =>
    match(argument(index), [[O_TRUNC, fail('EACCES')]], ALLOW, O_TRUNC_AND_ACCESS);
  const truncation: Rule[] = [
    [['truncate'], fail('EACCES')],
    [['open'], refuseTruncation(1)],
    [['openat'], refuseTruncation(2)],
    [['openat2'], fail('ENOSYS')],
  ];
  return build([
    [['socket'], filterSockets({ internet: options.network, unix: options.unixSockets })],
    [SUPERVISED, ASK_SUPERVISOR],
    [['utime', 'utimes', 'futimesat'], fail('EPERM')],
    [['prlimit64', 'sched_setaffinity', 'sched_setscheduler', 'sched_setparam', 'sched_setattr'], ifOwn(0)],
    [['setpriority'], match(argument(0), [[0, ifOwn(1)]], fail('EPERM'))],
    [['ioprio_set'], match(argument(0), [[1, ifOwn(1)]], fail('EPERM'))],
    [['shmget', 'shmat', 'shmctl', 'semget', 'semop', 'semctl', 'semtimedop'], fail('ENOSYS')],
    [['msgget', 'msgsnd', 'msgrcv', 'msgctl', 'mq_open', 'mq_unlink'], fail('ENOSYS')],
    ...(options.truncation ? [] : truncation),
  ]);
}

function build(own: Rule[]): Buffer {
  const allowing = (values: number[]): [number, Block][] => values.map((value) => [value, ALLOW]);
  const byKind = match(argument(1), allowing([TERMINAL_IOCTLS, SOCKET_IOCTLS]), fail('ENOTTY'), 0xff00);
  const rules: Rule[] = [
    ...own,
    // asyncio and Node's child pipes need a pair. A datagram pair could be pointed at a socket outside.
    [['socketpair'], match(argument(1), allowing([SOCK_STREAM, SOCK_SEQPACKET]), fail('EACCES'), SOCK_TYPE_MASK)],
    [['ioctl'], match(argument(1), [[TIOCSTI, fail('EPERM')], ...allowing(FILE_IOCTLS)], byKind)],
    // clone3 keeps its flags in memory, where a filter cannot read them; libc falls back on clone.
    [['clone', 'unshare'], matchAnyBit(argument(0), CLONE_NEWUSER, fail('EPERM'), ALLOW)],
    [['clone3', 'io_uring_setup', 'io_uring_enter', 'io_uring_register'], fail('ENOSYS')],
    [['setns', 'ptrace', 'process_vm_readv', 'process_vm_writev', 'pidfd_getfd'], fail('EPERM')],
    [['keyctl', 'add_key', 'request_key', 'bpf', 'perf_event_open', 'userfaultfd', 'syslog'], fail('EPERM')],
    // Programs take this answer for a file system without the feature. fallocate could fill a disk between samples.
    [['fallocate', 'setxattr', 'lsetxattr', 'fsetxattr', 'setxattrat', 'file_setattr'], fail('ENOTSUP')],
    [['removexattr', 'lremovexattr', 'fremovexattr', 'removexattrat'], fail('ENOTSUP')],
    // Refusing would break root's tar and cp. A commit chooses the owners.
    [['chown', 'fchown', 'lchown', 'fchownat'], SKIP],
  ];
  const cases = rules.flatMap(([calls, verdict]) =>
    calls.flatMap((call): [number, Block][] => {
      const number = numberOf(call);
      return number === undefined ? [] : [[number, verdict]];
    }),
  );
  const native = matchAnyBit(NUMBER, X32_CALL, fail('ENOSYS'), match(NUMBER, cases, ALLOW));
  return assemble(insistOn(ARCHITECTURE, AUDIT_ARCHITECTURE ?? 0, fail('ENOSYS'), native));
}

/** Sockets are refused when made, not when used: seccomp cannot read an address. */
function filterSockets({ internet, unix }: { internet: boolean; unix: boolean }): Block {
  const tcpOrUdp = match(
    argument(1),
    [
      [SOCK_STREAM, ALLOW],
      [SOCK_DGRAM, ALLOW],
    ],
    fail('EACCES'),
    SOCK_TYPE_MASK,
  );
  const unsupported = fail('EAFNOSUPPORT');
  // getaddrinfo asks the routing family which addresses the machine has.
  const routing = match(argument(2), [[0, ALLOW]], unsupported);
  return match(
    argument(0),
    [
      [AF_UNIX, unix ? ALLOW : unsupported],
      [AF_INET, internet ? tcpOrUdp : fail('ENETUNREACH')],
      [AF_INET6, internet ? tcpOrUdp : fail('ENETUNREACH')],
      [AF_NETLINK, internet ? routing : unsupported],
    ],
    unsupported,
  );
}
