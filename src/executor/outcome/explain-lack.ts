import fs from 'node:fs';
import { dirname, join } from 'node:path';
import type { ToolError } from '../../base/errors.js';
import { advise } from '../../base/hints.js';
import type { Confinement } from './confinement.js';

const MOUNTS = "use isolation: 'namespaces' or 'bubblewrap'";
const NAMESPACES = "use isolation: 'namespaces'";

const AVOID_UNIX_SOCKETS =
  'This backend has no Unix sockets. Use pipes, a socket pair or TCP on 127.0.0.1 (for tsx, "node --import tsx").';

export const NO_TMP = advise(
  {
    tool: 'This backend has no private /tmp. Write scratch files under $TMPDIR (in Java, -Djava.io.tmpdir="$TMPDIR").',
    option: 'isolation',
  },
  MOUNTS,
);
export const NO_PROC = advise(
  {
    tool: "On this backend only the tool's first process can read its own /proc. Start the program with exec.",
    option: 'isolation',
  },
  MOUNTS,
);

type Cure = Pick<ToolError, 'hint' | 'remedy'>;

interface Lack {
  /** How programs complain of it. */
  words: RegExp;
  /** Whether this call really lacks it. */
  applies(confinement: Confinement): boolean;
  advice: Cure | ((confinement: Confinement) => Cure);
}

const LACKS: Lack[] = [
  {
    words: /\/etc\/chromium\.d\/|process_singleton_posix/,
    applies: ({ backend }) => backend.name !== 'namespaces' && backend.refusal !== undefined,
    advice: advise(
      { tool: 'Chromium needs Unix sockets and a /proc of its own, so do without it.', option: 'isolation' },
      NAMESPACES,
    ),
  },
  {
    words: /address family not supported|EAFNOSUPPORT/i,
    applies: ({ backend }) => !backend.facilities.unixSockets,
    advice: adviseOnUnixSockets,
  },
  {
    words: /AF_UNIX path too long|socket path too long|listen EINVAL: invalid argument \//i,
    applies: ({ layout }) => !layout.aliases.includes('/tmp'),
    advice: advise(
      { tool: "A socket's path holds 107 bytes, and $TMPDIR is long here. Give a relative path.", option: 'isolation' },
      NAMESPACES,
    ),
  },
  {
    words: /SemLock\([^]*PermissionError/,
    applies: ({ backend }) => !backend.facilities.sharedMemory,
    advice: advise(
      {
        tool: 'This backend has no /dev/shm. For multiprocessing, add to PYTHONPATH without replacing it, and leave out -I, -E and -S.',
        option: 'isolation',
      },
      MOUNTS,
    ),
  },
  {
    words: /AccessDeniedException: \/tmp\/|Permission denied[^]{0,400}createTempFile/,
    applies: lacksTmp,
    advice: NO_TMP,
  },
  {
    words:
      /uv_resident_set_memory|\/proc\/(self|\d+)\b.*permission denied|permission denied.*\/proc\/(self|\d+)\b|mount -t proc/i,
    applies: lacksProc,
    advice: NO_PROC,
  },
  {
    words: /\/etc\/(?!profile\b)\S.{0,200}permission denied/i,
    applies: ({ backend }) => backend.refusal === 'EACCES',
    advice: advise(
      {
        tool: 'Settings in /etc that may hold credentials are closed. Tell the program to do without them.',
        option: 'readPaths',
      },
      'To open a file that holds none, add it to readPaths.',
    ),
  },
  {
    words: /numpy\.dtype size changed|compiled using NumPy 1|numpy\.core\.multiarray failed/,
    applies: ({ spec }) => spec.packages.python !== undefined,
    advice: {
      hint: "The tool's packages came with another NumPy than the interpreter's own were built for. Declare the package that failed too.",
    },
  },
  {
    words: /ReserveShadowMemoryRange|Sanitizer failed to allocate/,
    applies: ({ unenforced }) => !unenforced.includes('resources'),
    advice: { hint: 'This sanitizer reserves terabytes, which the memory limit forbids. Build without it.' },
  },
  {
    words: /ptrace.{0,80}operation not permitted/i,
    applies: isFiltered,
    advice: { hint: 'No tool may trace a process, so debuggers and strace do not work. Use logging or a traceback.' },
  },
  {
    words: /fallocate failed: Operation not supported/,
    applies: isFiltered,
    advice: { hint: 'No tool may reserve disk space. Use "truncate -s".' },
  },
  {
    words: /not a git repository/,
    applies: ({ spec }) => fs.lstatSync(join(spec.sandboxDir, '.git'), { throwIfNoEntry: false })?.isFile() === true,
    advice: advise(
      {
        tool: "This repository's data lies outside the sandbox, so work on the files without git.",
        option: 'readPaths',
      },
      'add the folder that "git rev-parse --git-common-dir" names to readPaths',
    ),
  },
  {
    words: /not a git repository/,
    applies: ({ spec }) => !fs.existsSync(join(spec.sandboxDir, '.git')) && isInRepository(dirname(spec.sandboxDir)),
    advice: advise(
      { tool: 'The sandbox is only a part of its repository, so work on the files without git.', option: 'sandboxDir' },
      "make the repository's top the sandboxDir, and narrow it with writePaths",
    ),
  },
  {
    words: /unable to open database file|attempt to write a readonly database/,
    applies: ({ permissions, unenforced }) =>
      permissions.withheld.writes !== undefined && !unenforced.includes('files'),
    advice: advise(
      {
        tool:
          'This call cannot write, and even reading a database in WAL mode makes files beside it. ' +
          'Copy it and its -wal to $TMPDIR; one with no -wal also opens as the URI "file:NAME?immutable=1".',
        option: 'writable',
      },
      'To let it write, open the context with writable: true.',
    ),
  },
];

/** The cure for something that ordinary programs count on, if one complains of it and this call does lack it. */
export function explainLack(said: string, confinement: Confinement): Cure | undefined {
  const advice = LACKS.find((lack) => lack.words.test(said) && lack.applies(confinement))?.advice;
  return typeof advice === 'function' ? advice(confinement) : advice;
}

/** On some machines the backend that would be the cure lacks them too. */
export function adviseOnUnixSockets({ backend }: Confinement): Cure {
  if (backend.name === 'namespaces') return { hint: AVOID_UNIX_SOCKETS };
  return advise({ tool: AVOID_UNIX_SOCKETS, option: 'isolation' }, NAMESPACES);
}

export function lacksTmp({ layout, unenforced }: Confinement): boolean {
  return !layout.aliases.includes('/tmp') && !unenforced.includes('files');
}

/** A backend that mounts nothing has only the host's. */
export function lacksProc({ layout, unenforced }: Confinement): boolean {
  return layout.aliases.length === 0 && !unenforced.includes('files');
}

function isFiltered({ unenforced }: Confinement): boolean {
  return process.platform === 'linux' && !unenforced.includes('files');
}

function isInRepository(folder: string): boolean {
  return fs.existsSync(join(folder, '.git')) || (folder !== '/' && isInRepository(dirname(folder)));
}
