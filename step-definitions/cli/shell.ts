import fs from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { SkillContext } from 'inline-tool-executor';
import { BACKEND, PROJECT, type Scenario } from '../support/world.js';

export const EXAMPLES = join(PROJECT, 'examples');

/** What the scenario's last command did. */
export class Shell {
  last!: { stdout: string; stderr: string; all: string; exitCode?: number };
  /** Of the terminal's window, where there was one. */
  title?: string;

  describe() {
    return `status ${this.last.exitCode}\n${this.last.all.slice(0, 6000)}`;
  }
}

/** Starts a program in the sandbox directory. Its stdin stays open unless `isFed` is false. */
export function start(scenario: Scenario, [file, ...args]: string[], { cwd = scenario.sandboxDir, isFed = true } = {}) {
  const child = execa(file, args, {
    cwd,
    env: prepareShell(scenario),
    extendEnv: false,
    stdin: isFed ? 'pipe' : 'ignore',
    all: true,
    reject: false,
    stripFinalNewline: false,
    forceKillAfterDelay: false,
    timeout: 100_000,
    killSignal: 'SIGKILL',
  });
  scenario.defer(() => (child.kill('SIGKILL'), child));
  return child;
}

/** Makes `inline-tool` a program on PATH, and returns the variables for a shell that works in the sandbox. */
export function prepareShell(scenario: Scenario): Record<string, string> {
  const bin = join(scenario.folder, 'shell-bin');
  if (!fs.existsSync(bin)) {
    fs.mkdirSync(scenario.sandboxDir, { recursive: true });
    const main = join(scenario.names.package ?? PROJECT, 'dist/cli/main.js');
    // The command takes the first backend that works.
    const docker = `python3 -IS "${PROJECT}/step-definitions/support/machine.py" "is Docker"`;
    const within = BACKEND === 'landlock' ? docker : '';
    writeProgram(join(bin, 'inline-tool'), `exec ${within} "${process.execPath}" "${main}" "$@"`);
    // A command that was killed leaves its stages to the next open.
    scenario.defer(async () => (await SkillContext.open()).close());
  }
  const { PATH, HOME = '/', TMPDIR, XDG_STATE_HOME } = process.env as Record<string, string>;
  return {
    PATH: `${bin}:${PATH}`,
    HOME,
    TMPDIR,
    XDG_STATE_HOME,
    TERM: 'xterm',
    LANG: 'C.UTF-8',
    EXAMPLES,
  };
}

export function writeProgram(file: string, script: string) {
  fs.mkdirSync(join(file, '..'), { recursive: true });
  fs.writeFileSync(file, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
}
