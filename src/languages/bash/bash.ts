import { Refusal } from '../../base/errors.js';
import { MIB } from '../../base/limits.js';
import { isShellName, quoteForShell } from '../../sandbox/quote-for-shell.js';
import { type Language, type RunnerJob, toUlimitCommands } from '../language.js';
import { SESSION_RUNNER, writeSessionStart } from './session.js';

const RUNNER = `echo '{"type":"ready"}' >&4
read -r _ <&3 || exit
echo '{"type":"started"}' >&4
exec 3>&- 4>&-
. "$1/start.sh"
`;

export const bash: Language = {
  runner: 'bash',
  interpreter: 'bash',
  companions: ['python', 'node'],
  codeFile: 'tool.sh',
  loadRunner: () => Promise.resolve({ 'bash/main.sh': RUNNER, 'bash/session.sh': SESSION_RUNNER }),
  command: () => ({ wrapper: [], flags: ['--noprofile', '--norc'] }),
  runnerArgs: ({ runtime, job }) => [`${runtime}/bash/main.sh`, job],
  hasShellStatus: true,
  prepare: (job) => ({ 'start.sh': writeStart(job) }),
  session: {
    args: ({ runtime, job, state }) => [`${runtime}/bash/session.sh`, job, state],
    takesSignal: true,
    graceMs: 1000,
    writeStart: writeSessionStart,
  },
};

/** Bash reads no JSON, so its job comes as a script. That ends in `exec`, so the tool's `$0` and line numbers are its own. */
function writeStart(job: RunnerJob): string {
  checkArguments(job.args);
  const variables = Object.entries(job.env).map(([name, value]) => `${name}=${value}`);
  const isPlain = Object.keys(job.env).every(isShellName);
  const { cleanedFile } = job;
  const passed = [...(isPlain ? [] : variables), ...(cleanedFile ? [`BASH_SOURCE=${job.file}`] : [])];
  const run =
    passed.length > 0 ? `exec /usr/bin/env -- ${passed.map(quoteForShell).join(' ')} "$BASH"` : 'exec "$BASH"';
  // Bash takes BASH_SOURCE from its environment, so a cleaned script still finds the files beside it.
  const evaluate = cleanedFile && `export -n BASH_SOURCE; eval "$(< ${quoteForShell(cleanedFile)})"`;
  return [
    `set -o posix; ${toUlimitCommands(job)} set +o posix`,
    `cd -- ${quoteForShell(job.workingDir)} || exit`,
    'unset OLDPWD',
    ...(isPlain ? variables.map((variable) => `export ${quoteForShell(variable)}`) : []),
    `set -- ${[job.file, ...job.args].map(quoteForShell).join(' ')}`,
    evaluate ? `${run} -c ${quoteForShell(evaluate)} "$@"` : `${run} -- "$@"`,
  ].join('\n');
}

/** Linux starts no program with an argument of 128 KiB, or as a rule with 2 MiB of arguments and variables. */
function checkArguments(args: string[]): void {
  const sizes = args.map((each) => Buffer.byteLength(each));
  const index = sizes.findIndex((size) => size >= 120_000);
  // Each also takes a pointer and a NUL.
  if (index < 0 && sizes.reduce((sum, size) => sum + size + 9, 0) <= MIB) return;
  const problem = index < 0 ? 'args: must be under 1 MiB in all' : `args[${index}]: must be under 120,000 bytes`;
  throw new Refusal({
    code: 'invalid-input',
    message: `Invalid input for a Bash tool. ${problem}.`,
    hint: 'Pass long text as stdin or input.',
  });
}
