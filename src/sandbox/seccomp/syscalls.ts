/** Each call's number on x86-64 and, where it exists there, on arm64. */
// prettier-ignore
const NUMBERS = {
  socket: [41, 198], socketpair: [53, 199], ioctl: [16, 29], fallocate: [285, 47], seccomp: [317, 277],
  connect: [42, 203], setsockopt: [54, 208], sendto: [44, 206], sendmsg: [46, 211], sendmmsg: [307, 269],
  clone: [56, 220], clone3: [435, 435], setsid: [112, 157], setpgid: [109, 154], unshare: [272, 97], setns: [308, 268],
  ptrace: [101, 117], process_vm_readv: [310, 270], process_vm_writev: [311, 271], pidfd_getfd: [438, 438],
  keyctl: [250, 219], add_key: [248, 217], request_key: [249, 218],
  bpf: [321, 280], perf_event_open: [298, 241], userfaultfd: [323, 282], syslog: [103, 116],
  io_uring_setup: [425, 425], io_uring_enter: [426, 426], io_uring_register: [427, 427],
  setxattr: [188, 5], lsetxattr: [189, 6], fsetxattr: [190, 7], setxattrat: [463, 463], file_setattr: [469, 469],
  removexattr: [197, 14], lremovexattr: [198, 15], fremovexattr: [199, 16], removexattrat: [466, 466],
  chown: [92], fchown: [93, 55], lchown: [94], fchownat: [260, 54],
  chmod: [90], fchmod: [91, 52], fchmodat: [268, 53], fchmodat2: [452, 452],
  utime: [132], utimes: [235], futimesat: [261], utimensat: [280, 88],
  open: [2], openat: [257, 56], openat2: [437, 437], truncate: [76, 45],
  rename: [82], renameat: [264, 38], renameat2: [316, 276], link: [86], linkat: [265, 37],
  kill: [62, 129], tkill: [200, 130], tgkill: [234, 131], rt_sigqueueinfo: [129, 138], rt_tgsigqueueinfo: [297, 240],
  pidfd_send_signal: [424, 424], fcntl: [72, 25], prctl: [157, 167],
  prlimit64: [302, 261], setpriority: [141, 140], ioprio_set: [251, 30],
  sched_setaffinity: [203, 122], sched_setscheduler: [144, 119], sched_setparam: [142, 118], sched_setattr: [314, 274],
  shmget: [29, 194], shmat: [30, 196], shmctl: [31, 195],
  semget: [64, 190], semop: [65, 193], semctl: [66, 191], semtimedop: [220, 192],
  msgget: [68, 186], msgsnd: [69, 189], msgrcv: [70, 188], msgctl: [71, 187],
  mq_open: [240, 180], mq_unlink: [241, 181],
} satisfies Record<string, [number, number?]>;

export type Syscall = keyof typeof NUMBERS;

const ARCHITECTURES: Partial<Record<string, { audit: number; column: number }>> = {
  x64: { audit: 0xc000003e, column: 0 },
  arm64: { audit: 0xc00000b7, column: 1 },
};

/** Undefined on a processor for which there is no table. */
export const AUDIT_ARCHITECTURE = ARCHITECTURES[process.arch]?.audit;

export function numberOf(name: Syscall): number | undefined {
  return NUMBERS[name][ARCHITECTURES[process.arch]?.column ?? 0];
}

/** The calls that a filter may leave to a supervisor, and the one that sets a filter. */
// prettier-ignore
const SUPERVISED: Syscall[] = [
  'seccomp', 'socket', 'connect', 'ioctl', 'clone', 'setsid', 'setpgid', 'truncate', 'fcntl',
  'chmod', 'fchmod', 'fchmodat', 'fchmodat2', 'utimensat', 'rename', 'renameat', 'renameat2', 'link', 'linkat',
  'kill', 'tkill', 'tgkill', 'rt_sigqueueinfo', 'rt_tgsigqueueinfo',
];

export const SUPERVISED_NUMBERS = Object.fromEntries(SUPERVISED.map((name) => [name, numberOf(name)]));
