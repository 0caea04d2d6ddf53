import fs from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { ToolError } from '../../base/errors.js';
import { describeExcess } from '../../cell/job/limit-errors.js';
import { isInside } from '../../files/paths.js';
import type { Confinement } from './confinement.js';
import { explainErrno } from './explain-errno.js';

/** As the C library, Node and Go word a call that failed on a path. */
const ON_A_PATH: Record<string, string> = {
  'read-only file system': 'EROFS',
  'permission denied': 'EACCES',
  'operation not permitted': 'EPERM',
  'no such file or directory': 'ENOENT',
  'directory nonexistent': 'ENOENT',
};
const PHRASE = `(?<phrase>${Object.keys(ON_A_PATH).join('|')})`;
const QUOTED = `['‘"](?<path>[^'’"]+)['’"]`;
const FORMS = [
  // Python's and Node's, with the path last.
  new RegExp(`\\[Errno \\d+\\] ${PHRASE}: ${QUOTED}`, 'i'),
  new RegExp(`\\bE[A-Z]+: ${PHRASE}, \\w+ ${QUOTED}`, 'i'),
  // A utility's, a shell's and Go's, with the reason last.
  new RegExp(`^[^\\s:]+: .*(?<!\\w)${QUOTED}[^'’"]*: ${PHRASE}$`, 'i'),
  new RegExp(`^[^\\s:]+: (?:line )?\\d+: (?:cannot (?:create|open) )?(?<path>[^:]+): ${PHRASE}$`, 'i'),
  new RegExp(`^(?:[^:]+: )+(?:(?:open|mkdir) )?(?<path>[^\\s:]*[./][^\\s:]*): ${PHRASE}$`, 'i'),
];
const OFFLINE =
  /network is unreachable|(couldn't|failed to) connect to|name resolution|could not resolve host|name or service not known|connection refused|\b(EAI_AGAIN|ECONNREFUSED|ENETUNREACH|ENOTFOUND)\b/i;
const NO_MEMORY = /cannot allocate|out of memory|^MemoryError|bad_alloc|allocation failed/i;
const LAST_LINES = 3;
const MAX_LINE_CHARS = 1000;
/** What a runtime adds below the error that ended it. */
const POSTSCRIPT =
  /^(\s|[}\]]+$|Node\.js v\d|\(Use `node |note: run with `RUST_BACKTRACE|exit status \d+$|Try .* for more information|npm (error|ERR!) A complete log|$)/;

/** The line of a failed program's stderr that says most. */
export function findLastWords(stderr: string): string {
  const lines = stderr.slice(-8000).trim().split(/\r?\n/);
  const isNodes = /^Node\.js v\d/.test(lines.at(-1) ?? '');
  const thrown = isNodes ? lines.findLast((line) => /^\w*(Error|Exception)\b/.test(line)) : undefined;
  const panic = lines.some((line) => /^goroutine \d+ \[/.test(line))
    ? lines.findLast((line) => /^(panic|fatal error): /.test(line))
    : undefined;
  const at = lines.findLastIndex((line) => !POSTSCRIPT.test(line));
  // Cargo and other Rust programs indent the cause below this heading.
  const last = lines[at] === 'Caused by:' ? lines[at + 1]?.trim() : lines[at];
  return thrown ?? panic ?? last ?? lines.at(-1)?.trim() ?? '';
}

/**
 * A shell or a child process has no other way to say what failed than its stderr, and a tool can say anything there.
 * So words choose the error's code only if they name a path that this sandbox refuses, in just that way. Any others
 * can earn a hint.
 */
export function explainStderr(
  said: string,
  confinement: Confinement & { mayDecide: boolean },
): Partial<ToolError> | undefined {
  const { permissions, layout, backend, unenforced, mayDecide } = confinement;
  const lines = findLastLines(said);
  for (const line of mayDecide ? lines : []) {
    const { phrase = '', path } = FORMS.map((form) => form.exec(line)?.groups).find(Boolean) ?? {};
    const errno = ON_A_PATH[phrase.toLowerCase()];
    if (!path || !errno || (errno !== 'ENOENT' && errno !== backend.refusal)) continue;
    // A login shell complains of this one, and goes on.
    if (path === '/etc/profile') continue;
    const real = resolve(layout.workingDir, path);
    // With no sandbox at all, a path in a folder that is not there would have failed too, if it is a path.
    if (!isInside(real, layout.workingDir) && !fs.existsSync(dirname(real))) continue;
    const refusal = explainErrno({ errno, paths: [[path, real]] }, confinement);
    if (refusal) return refusal;
  }
  const { network, writes } = permissions.withheld;
  const guesses: [RegExp, string, Partial<ToolError> | undefined][] = [
    [
      OFFLINE,
      `If it needs the network: ${network?.reason ?? ''}. `,
      unenforced.includes('network') ? undefined : network?.advice,
    ],
    [
      /read-?only|permission denied/i,
      `If it needs to write: ${writes?.reason ?? ''}. `,
      unenforced.includes('files') ? undefined : writes?.advice,
    ],
    [/cross-device link/i, '', explainErrno({ errno: 'EXDEV', paths: [] }, confinement)],
    [NO_MEMORY, 'If it met maxMemoryBytes: ', describeExcess('maxMemoryBytes', permissions.limits)],
  ];
  const [, condition = '', advice] =
    guesses.find(([words, , each]) => each && lines.some((line) => words.test(line))) ?? [];
  return suppose(condition, advice);
}

/** The hint of an error that could not be confirmed. */
export function suppose(condition: string, advice?: Partial<ToolError>): Partial<ToolError> | undefined {
  if (!advice?.hint || !advice.remedy?.tool) return undefined;
  return { hint: condition + advice.hint, remedy: { ...advice.remedy, tool: condition + advice.remedy.tool } };
}

/** Latest first. */
function findLastLines(said: string): string[] {
  const last = said.trim().split('\n').slice(-LAST_LINES).reverse();
  return [...last, findLastWords(said)].map((line) => line.trim().slice(0, MAX_LINE_CHARS));
}
