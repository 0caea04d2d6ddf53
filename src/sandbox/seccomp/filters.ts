import {
  ALLOW,
  ARCHITECTURE,
  argument,
  ASK_LISTENER,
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

const [AF_UNIX, AF_INET, AF_INET6, AF_NETLINK, IPPROTO_TCP] = [1, 2, 10, 16, 6];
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
    [['ioctl'], filterIoctls({ terminals: true })],
    [['socket'], filterSockets({ internet: 'open', unix: 'none' })],
  ]);
}

/** Adds to a backend's own rules those that every cell gets. `cloning` judges a `clone` that makes no user namespace. */
export function buildFilter(own: Rule[], cloning = ALLOW): Buffer {
  const rules: Rule[] = [
    ...own,
    // asyncio and Node's child pipes need a pair. A datagram pair could be pointed at a socket outside.
    [['socketpair'], match(argument(1), allowing([SOCK_STREAM, SOCK_SEQPACKET]), fail('EACCES'), SOCK_TYPE_MASK)],
    // A process that is not dumpable hides its memory and its files from the watchdog. It can dump no core anyway.
    [['prctl'], match(argument(0), [[PR_SET_DUMPABLE, SKIP]], ALLOW)],
    // clone3 keeps its flags in memory, where a filter cannot read them; libc falls back on clone.
    [['clone'], matchAnyBit(argument(0), CLONE_NEWUSER, fail('EPERM'), cloning)],
    [['unshare'], matchAnyBit(argument(0), CLONE_NEWUSER, fail('EPERM'), ALLOW)],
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

/** `verdicts` are for single requests, and come first. */
export function filterIoctls({
  terminals,
  verdicts = [],
}: {
  terminals: boolean;
  verdicts?: [number, Block][];
}): Block {
  const byKind = match(
    argument(1),
    allowing([SOCKET_IOCTLS, ...(terminals ? [TERMINAL_IOCTLS] : [])]),
    fail('ENOTTY'),
    0xff00,
  );
  const general = allowing([...FILE_IOCTLS, ...DESCRIPTOR_IOCTLS]);
  return match(argument(1), [[TIOCSTI, fail('EPERM')], ...verdicts, ...general], byKind);
}

export interface Sockets {
  /** `supervised`: the supervisor makes each TCP socket, and there is no other kind. */
  internet: 'open' | 'supervised' | 'none';
  /** A datagram names its receiver without a `connect`, so only Landlock can judge it. */
  unix: 'all' | 'streams' | 'none';
}

/** Sockets are refused when made, not when used: seccomp cannot read an address. */
export function filterSockets({ internet, unix }: Sockets): Block {
  const ofType = (cases: [number, Block][], otherwise: Block): Block =>
    match(argument(1), cases, otherwise, SOCK_TYPE_MASK);
  const [unsupported, unreachable] = [fail('EAFNOSUPPORT'), fail('ENETUNREACH')];
  const tcp = match(
    argument(2),
    [0, IPPROTO_TCP].map((protocol) => [protocol, ASK_LISTENER]),
    unreachable,
  );
  const ip = {
    open: ofType(allowing([SOCK_STREAM, SOCK_DGRAM]), fail('EACCES')),
    supervised: ofType([[SOCK_STREAM, tcp]], unreachable),
    none: unreachable,
  }[internet];
  const local = { all: ALLOW, streams: ofType(allowing([SOCK_STREAM]), unsupported), none: unsupported }[unix];
  // Libraries ask the routing family which addresses the machine has. Changing anything there takes a capability.
  const routing = match(argument(2), [[0, ALLOW]], unsupported);
  return match(
    argument(0),
    [
      [AF_UNIX, local],
      [AF_INET, ip],
      [AF_INET6, ip],
      [AF_NETLINK, routing],
    ],
    unsupported,
  );
}

function allowing(values: number[]): [number, Block][] {
  return values.map((value) => [value, ALLOW]);
}
