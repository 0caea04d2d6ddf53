// One way to run the command and to read what it printed, for every part of the package.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { Given, Then, When } from '@cucumber/cucumber';
import { findSleeper } from '../ai/offering.js';
import { defineChoice } from '../support/parameters.js';
import { waitFor } from '../support/processes.js';
import { needsProgram, succeeds } from '../support/requirements.js';
import type { Scenario } from '../support/world.js';
import { assertLike, says } from '../support/matching.js';
import { prepareShell, Shell, start } from './shell.js';

needsProgram('@needs-tmux', 'tmux', () => succeeds('tmux', '-V'));

/** Puts a command on a pseudo-terminal, and copies the bytes that pass in both directions. */
const ON_A_TERMINAL = [
  'python3',
  '-c',
  'import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(["/bin/sh", "-c", sys.argv[1]])))',
];

defineChoice<(scenario: Scenario, line: string) => PromiseLike<Shell['last']>>('caller', {
  'the shell': (scenario, line) => start(scenario, ['/bin/sh', '-c', line], { isFed: false }),
  'a program that never closes its end of stdin': (scenario, line) => start(scenario, ['/bin/sh', '-c', line]),
  'a pseudo-terminal': (scenario, line) => start(scenario, [...ON_A_TERMINAL, line]),
  'a tmux window': runInWindow,
});

When('{caller} runs {code}', async function (this: Scenario, run, line) {
  this.of(Shell).last = await run(this, line);
});

When(
  /^(?:Ctrl-C is typed|(SIG\w+) is sent) to `(.*)` once (?:the tool sleeps|"(.*)" exists)$/,
  async function (this: Scenario, signal, line, path) {
    const child = start(this, [...(signal ? ['/bin/sh', '-c'] : ON_A_TERMINAL), `exec ${this.expand(line)}`], {
      isFed: !signal,
    });
    let seen = '';
    child.stdout.on('data', (chunk) => (seen += chunk));
    await waitFor(() => (path ? fs.existsSync(this.locate(path)) : findSleeper(this)));
    if (signal) child.kill(signal);
    else {
      // The tool's first line arrives while it still runs.
      await waitFor(() => seen.includes('asleep'));
      child.stdin!.write('\x03');
    }
    this.of(Shell).last = await child;
  },
);

Then("the shell's status is {int}", function (this: Scenario, status) {
  assert.equal(this.of(Shell).last.exitCode, status, this.of(Shell).describe());
});

// "output" is both streams. In the text, "\n" is a new line, "␛" the escape character and "…" any text.
Then(/^the shell's (stdout|stderr|output) (holds|lacks|is) `(.*)`$/, function (this: Scenario, name, verb, text) {
  const shell = this.of(Shell);
  const printed = shell.last[name === 'output' ? 'all' : (name as 'stdout' | 'stderr')];
  const expected = this.expand(text).replaceAll('\\n', '\n').replaceAll('␛', '\x1b');
  if (verb === 'is') assert.equal(printed, expected, shell.describe());
  else assert.equal(expected !== '' && says(printed, expected), verb === 'holds', shell.describe());
});

Then("the shell's JSON has {data}", function (this: Scenario, expected) {
  assertLike(JSON.parse(this.of(Shell).last.stdout), expected);
});

Then(/^the shell's output has no control characters( but colours)?$/, function (this: Scenario, mayHaveColours) {
  const { all } = this.of(Shell).last;
  const colour = new RegExp(String.raw`\x1b\[(1|2|22|3\d)m|\r(?=\n)`, 'g');
  assert.notEqual(all, '');
  assert.doesNotMatch(mayHaveColours ? all.replace(colour, '') : all, /[^\P{Cc}\n]|\p{Bidi_Control}/u);
});

Then(/^the window's title is (not )?"(.*)"$/, function (this: Scenario, not, expected) {
  const { title } = this.of(Shell);
  assert.ok(title !== undefined, 'No window was opened.');
  assert.equal(title === expected, !not, title);
});

Given(/^"\{id\}" is the id in the shell's JSON$/, function (this: Scenario) {
  const { id } = JSON.parse(this.of(Shell).last.stdout);
  Object.assign(this.names, { id, start: id.slice(0, 8) });
});

Then("the help of each command that the shell's stdout lists shows examples", async function (this: Scenario) {
  const [list] = this.of(Shell).last.stdout.split('Commands:')[1].split('\n\n');
  const names = [...list.matchAll(/^ {2}(?!help)(\w+)/gm)].map(([, name]) => name);
  assert.ok(names.length >= 7, list);
  for (const name of names) {
    const { stdout } = await start(this, ['inline-tool', name, '--help']);
    assert.match(stdout, new RegExp(`Examples:\\n\\s+inline-tool ${name}`));
  }
});

/** What the window shows at the end counts as the command's output. */
async function runInWindow(scenario: Scenario, line: string) {
  const socket = join(fs.mkdtempSync(join(scenario.folder, 'tmux-')), 's');
  const env = prepareShell(scenario);
  const tmux = (...args: string[]) =>
    execFileSync('tmux', ['-S', socket, '-f', '/dev/null', ...args], { env, encoding: 'utf8' });
  const script = `PATH="$1"; ${line}; echo FINISHED; sleep 60`;
  tmux(
    'new-session',
    '-d',
    '-x',
    '160',
    '-y',
    '50',
    '-c',
    scenario.sandboxDir,
    '/bin/sh',
    '-c',
    script,
    'sh',
    env.PATH,
  );
  try {
    await waitFor(() => tmux('capture-pane', '-p').includes('FINISHED'));
    const screen = tmux('capture-pane', '-p');
    scenario.of(Shell).title = tmux('display-message', '-p', '#{pane_title}').trim();
    return { stdout: screen, stderr: '', all: screen };
  } finally {
    tmux('kill-server');
  }
}
