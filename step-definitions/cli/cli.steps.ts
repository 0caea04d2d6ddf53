import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { Given, Then, When } from '@cucumber/cucumber';
import { execa } from 'execa';
import { assertMatches, findSleeper } from '../ai/offering.js';
import { waitFor } from '../support/processes.js';
import { PROJECT, type Scenario } from '../support/world.js';
import { prepareShell } from './shell.js';

export interface Shell extends Scenario {
  shell: { stdout: string; stderr: string; exitCode?: number };
}

/** Puts a command on a pseudo-terminal, and copies the bytes that pass in both directions. */
const ON_A_TERMINAL =
  'import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(["/bin/sh", "-c", sys.argv[1]])))';

export function start(scenario: Scenario, [file, ...args]: string[], options: object = {}): any {
  const env = prepareShell(scenario);
  const defaults = {
    cwd: scenario.sandboxDir,
    env,
    extendEnv: false,
    reject: false,
    stripFinalNewline: false,
    timeout: 90_000,
  };
  const child = execa(file, args, { ...defaults, ...options });
  scenario.defer(() => (child.kill('SIGKILL'), child));
  return child;
}

const show = ({ stdout, stderr, exitCode }: Shell['shell']) => `status ${exitCode}\n${stdout}\n${stderr}`;
const decode = (text: string) => text.replaceAll('\\n', '\n').replaceAll('␛', '\x1b');

Given('the package is installed without its optional peers', function (this: Scenario) {
  const modules = join(this.folder, 'bare/node_modules');
  const home = (this.names.package = join(modules, 'inline-tool-executor'));
  const { dependencies } = JSON.parse(fs.readFileSync(join(PROJECT, 'package.json'), 'utf8'));
  for (const name of ['dist', 'package.json']) fs.cpSync(join(PROJECT, name), join(home, name), { recursive: true });
  for (const name of Object.keys(dependencies))
    fs.symlinkSync(join(PROJECT, 'node_modules', name), join(modules, name));
});

When('that installation runs toAiTools', async function (this: Shell) {
  const program = `
    import { InlineToolExecutor, SkillContext } from 'inline-tool-executor';
    import { toAiTools } from 'inline-tool-executor/ai';
    const context = await SkillContext.open();
    try { toAiTools({ executor: new InlineToolExecutor(), context, tools: [] }); }
    catch (error) { console.log(error.message); }
    await context.close();`;
  this.shell = await start(this, [process.execPath, this.write('{folder}/bare/host.mjs', program)]);
});

When(/^the shell runs `(.*)`$/, async function (this: Shell, line) {
  this.shell = await start(this, ['/bin/sh', '-c', this.expand(line)], { stdin: 'ignore' });
});

When(/^a program that never closes its end of stdin runs `(.*)`$/, async function (this: Shell, line) {
  this.shell = await start(this, ['/bin/sh', '-c', this.expand(line)]);
});

When(/^a pseudo-terminal runs `(.*)`$/, async function (this: Shell, line) {
  this.shell = await start(this, ['python3', '-c', ON_A_TERMINAL, this.expand(line)]);
});

When(/^Ctrl-C is typed while `(.*)` sleeps$/, async function (this: Shell, line) {
  const child = start(this, ['python3', '-c', ON_A_TERMINAL, `exec ${this.expand(line)}`]);
  let seen = '';
  child.stdout.on('data', (chunk: Buffer) => (seen += chunk));
  // The tool's first line arrives while it still runs.
  await waitFor(() => findSleeper(this) && seen.includes('asleep'));
  child.stdin.write('\x03');
  this.shell = await child;
});

When(/^(SIG\w+) is sent while `(.*)` sleeps$/, async function (this: Shell, signal, line) {
  const child = start(this, ['/bin/sh', '-c', `exec ${this.expand(line)}`], {
    stdin: 'ignore',
    forceKillAfterDelay: false,
  });
  await waitFor(() => findSleeper(this));
  child.kill(signal);
  this.shell = await child;
});

Then("the shell's status is {int}", function (this: Shell, status) {
  assert.equal(this.shell.exitCode, status, show(this.shell));
});

Then(
  /^the shell's (stdout|stderr) (holds|lacks|is) `(.*)`$/,
  function (this: Shell, name: 'stdout' | 'stderr', verb, text) {
    const expected = decode(this.expand(text));
    if (verb === 'is') assert.equal(this.shell[name], expected, show(this.shell));
    else assert.equal(this.shell[name].includes(expected), verb === 'holds', show(this.shell));
  },
);

Then(/^the shell's JSON has ([{[].*)$/, function (this: Shell, fields) {
  assertMatches(JSON.parse(this.shell.stdout), this.parse(fields));
});

Then('the only escapes that reached the terminal are colours', function (this: Shell) {
  const rest = this.shell.stdout
    .split('\x1b')
    .map((part, index) => (index > 0 ? part.replace(/^\[(1|2|22|3\d)m|^/, (code) => (code ? '' : '\0')) : part));
  assert.doesNotMatch(rest.join('').replace(/\r?\n/g, ''), /[\p{Cc}\p{Bidi_Control}]/u);
});

Given(/^"\{id\}" is the id in the shell's JSON$/, function (this: Shell) {
  const { id } = JSON.parse(this.shell.stdout);
  Object.assign(this.names, { id, start: id.slice(0, 8) });
});

Then("the help of each command that the shell's stdout lists shows examples", async function (this: Shell) {
  const names = [
    ...this.shell.stdout
      .split('Commands:')[1]
      .split('\n\n')[0]
      .matchAll(/^ {2}(?!help)(\w+)/gm),
  ].map(([, name]) => name);
  assert.ok(names.length >= 7, this.shell.stdout);
  for (const name of names) {
    const { stdout } = await start(this, ['inline-tool', name, '--help']);
    assert.match(stdout, new RegExp(`Examples:\\n\\s+inline-tool ${name}`));
  }
});
