import fs from 'node:fs';
import { type Command, FIRST_BACKEND_FD, type Policy, type Supervision } from '../backend.js';
import type { Account } from '../child.js';
import type { Prober } from '../probe/attempts.js';
import { waitUntilDead } from '../processes.js';
import { buildBubblewrapFilter } from '../seccomp/filters.js';
import { spellDoorman } from './doorman.js';

// The kernel ends a PID namespace with its first process, and reports that one's exit only when the rest are dead. A
// shell takes the place, since a first process cannot signal itself. It keeps its own remarks off stderr. Node
// does not say what a child has used, so the shell does.
const INIT = 'exec 9>&2 2>/dev/null; (exec "$@" 2>&9 9>&-); status=$?; command times >&3; exit $status';

const CHANNEL_FD = FIRST_BACKEND_FD + 3;
/** These would have the shell load a file, which may be a tool's, while it still holds the channel. */
const LOADS_CODE = /^(LD_\w+|GCONV_PATH|LOCPATH)$/;

let filter: Buffer | undefined;

/** Adds to bwrap's options for namespaces and mounts what every cell gets: no capabilities, a filter, a sure end. */
export function buildBwrapCommand(
  bwrap: string,
  given: string[],
  policy: Policy,
  argv: string[],
  env: Record<string, string>,
  doorman?: Prober,
): Command {
  const { runtime, folder, doorway } = policy;
  const held = doorman ? Object.keys(env).filter((name) => LOADS_CODE.test(name)) : [];
  const opening = doorman &&
    doorway && [
      `${spellDoorman(doorman, doorway.port, CHANNEL_FD)} || exit`,
      `exec ${CHANNEL_FD}>&-; unset NODE_CHANNEL_FD NODE_CHANNEL_SERIALIZATION_MODE`,
      ...held.map((name) => `export ${name}="$HELD_${name}"; unset HELD_${name}`),
    ];
  runtime.install({ 'bubblewrap.bpf': (filter ??= buildBubblewrapFilter()) });
  const options = [
    ...given,
    ...['--cap-drop', 'ALL', '--die-with-parent', '--new-session', '--as-pid-1', '--chdir', '/'],
    ...['--seccomp', String(FIRST_BACKEND_FD + 1), '--info-fd', String(FIRST_BACKEND_FD + 2)],
    ...Object.entries(env).flatMap(([name, value]) => ['--setenv', held.includes(name) ? `HELD_${name}` : name, value]),
  ];
  // In a file, because any user can read a command line, and the tool's variables may be secrets.
  fs.writeFileSync(`${folder}/options`, options.map((option) => `${option}\0`).join(''));
  return {
    file: bwrap,
    args: ['--args', String(FIRST_BACKEND_FD), '/bin/sh', '-c', [...(opening ?? []), INIT].join('\n'), 'sh', ...argv],
    env: {},
    files: [
      { path: `${folder}/options`, flags: 'r' },
      { path: `${runtime.folder}/bubblewrap.bpf`, flags: 'r' },
      { path: `${folder}/info`, flags: 'w' },
    ],
    takeListener: opening && ((listener) => doorway.adopt(listener)),
    // bwrap closes a descriptor once it has read options from it.
    close: (fds) => fds.flatMap((fd) => ['--args', String(fd)]),
    readAccount: readTimes,
    follow: () => supervise(`${folder}/info`, policy.sandboxDir),
  };
}

/** The last line of `times` is for the shell's children: user time and system time, each cut off at a tick of 10 ms. */
function readTimes(words: string): Account | undefined {
  const found = /\n(\d+)m(\d+[.,]\d+)s (\d+)m(\d+[.,]\d+)s\n$/.exec(words);
  if (!found) return undefined;
  const read = (at: number): number => 60 * Number(found[at]) + Number(found[at + 1]?.replace(',', '.'));
  return { cpuMs: 1000 * (read(1) + read(3)), slackMs: 20 };
}

function supervise(infoFile: string, sandboxDir: string): Supervision {
  const init = Number(/"child-pid": *(\d+)/.exec(fs.readFileSync(infoFile, 'utf8'))?.[1]);
  if (!(init > 1)) throw new Error('bwrap did not name the first process of its sandbox.');
  return {
    mounted: `/proc/${init}/root${sandboxDir}`,
    tree: { kind: 'namespace', root: init },
    waitForRest: () => waitUntilDead(init),
  };
}
