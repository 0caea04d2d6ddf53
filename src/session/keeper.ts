import fs from 'node:fs';
import type { Limits } from '../base/limits.js';
import type { CellSetup } from '../cell/cell-setup.js';
import type { PipePool } from '../cell/pipe-pool.js';
import { deriveRlimits, toUlimitCommands } from '../languages/language.js';

export const RUNNERS = ['python', 'javascript', 'bash'] as const;
export type RunnerName = (typeof RUNNERS)[number];

/**
 * A session's first program. It is a shell's, as any interpreter may be missing. For each runner it waits until the
 * host opens the FIFO `RUNNER.N`, runs `RUNNER.sh` with that as descriptor 3, reports the exit, and goes on to N + 1.
 *
 * The three run as a pipeline, since `&` would have them all ignore SIGINT for good. They outlast a tool's `kill 0`, and
 * keep their own remarks off stderr.
 */
const KEEPER = String.raw`exec 8>&1 9>&2 2>/dev/null
trap '' HUP INT TERM
tend() {
  while [ -p "$1/$2.$3" ]; do
    exec 3<"$1/$2.$3"
    (trap - HUP INT TERM; exec </dev/null >&8 2>&9 8>&- 9>&-; . "$1/$2.sh")
    printf '\n{"type":"exit","runner":"%s","status":%d}\n' "$2" $? >&4
    set -- "$1" "$2" $(($3 + 1))
  done
}
tend "$1" python 0 | tend "$1" javascript 0 | { echo '{"type":"ready"}' >&4; tend "$1" bash 0; }
`;

/** Returns the command that starts a session's cell. */
export async function prepareKeeper({ folder, layout }: CellSetup, pipes: PipePool, limits: Limits): Promise<string[]> {
  for (const runner of RUNNERS) await pipes.place(`${folder}/job/${runner}.0`);
  fs.mkdirSync(`${folder}/scratch/state`);
  fs.writeFileSync(`${folder}/job/keeper.sh`, `${toUlimitCommands(deriveRlimits(limits))}\n${KEEPER}`);
  return ['/bin/sh', `${layout.job}/keeper.sh`, layout.job];
}
