import {
  ALLOW,
  ARCHITECTURE,
  argument,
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

export type Rule = [calls: Syscall[], verdict: Block];

const [AF_UNIX, AF_INET, AF_INET6, AF_NETLINK] = [1, 2, 10, 16];
const [SOCK_STREAM, SOCK_DGRAM, SOCK_SEQPACKET, SOCK_TYPE_MASK] = [1, 2, 5, 0xf];
const [CLONE_NEWUSER, X32_CALL, TIOCSTI, PR_SET_DUMPABLE] = [0x10000000, 0x40000000, 0x5412, 4];
/** FICLONE, FICLONERANGE, FS_IOC_GETFLAGS, FS_IOC_FIEMAP. */
const FILE_IOCTLS = [0x40049409, 0x4020940d, 0x80086601, 0xc020660b];
const [TERMINAL_IOCTLS, SOCKET_IOCTLS] = [0x5400, 0x8900];
/** Numbered among the terminals', but meant for any file: the queues' sizes, blocking, close-on-exec, SIGIO. */
const DESCRIPTOR_IOCTLS = [0x5411, 0x541b, 0x5421, 0x5450, 0x5451, 0x5452];

/** Namespaces do the rest. Unix sockets are refused, since a read-only mount does not stop `connect`. */
export function buildBubblewrapFilter(): Buffer {
  return buildFilter([
    [['ioctl'], filterIoctls({ terminals: true, refused: [] })],
    [['socket'], filterSockets({ internet: true, unix: false })],
  ]);
}

/** Adds to a backend's own rules those that every cell gets. */
export function buildFilter(own: Rule[]): Buffer {
  const rules: Rule[] = [
    ...own,
    // asyncio and Node's child pipes need a pair. A datagram pair could be pointed at a socket outside.
    [['socketpair'], match(argument(1), allowing([SOCK_STREAM, SOCK_SEQPACKET]), fail('EACCES'), SOCK_TYPE_MASK)],
    // A process that is not dumpable hides its memory and its files from the watchdog. It can dump no core anyway.
    [['prctl'], match(argument(0), [[PR_SET_DUMPABLE, SKIP]], ALLOW)],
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

export function filterIoctls({ terminals, refused }: { terminals: boolean; refused: number[] }): Block {
  const byKind = match(
    argument(1),
    allowing([SOCKET_IOCTLS, ...(terminals ? [TERMINAL_IOCTLS] : [])]),
    fail('ENOTTY'),
    0xff00,
  );
  const refusals = [TIOCSTI, ...refused].map((value): [number, Block] => [value, fail('EPERM')]);
  return match(argument(1), [...refusals, ...allowing([...FILE_IOCTLS, ...DESCRIPTOR_IOCTLS])], byKind);
}

/** Sockets are refused when made, not when used: seccomp cannot read an address. */
export function filterSockets({ internet, unix }: { internet: boolean; unix: boolean }): Block {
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

function allowing(values: number[]): [number, Block][] {
  return values.map((value) => [value, ALLOW]);
}
