import { type ChildProcess, spawn } from 'node:child_process';
import { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import pLimit from 'p-limit';
import { findProgram, SYSTEM_PATH } from '../../files/find-program.js';
import { WORKSPACE_HELPER } from '../../generated/workspace-helper.js';

/** A script of this folder that answers each line with a line. It never keeps the host alive, and is replaced if it dies. */
export class PythonHelper {
  private readonly inTurn = pLimit(1);
  private running?: { child: ChildProcess; answers: AsyncIterator<string, undefined>; ended: Promise<unknown> };

  /** One that takes longer than `answerMs` is killed. */
  constructor(
    private readonly script: string,
    private readonly answerMs: number,
  ) {}

  /** It runs unconfined, so it takes only the system's own Python, and no file or variable of anyone's. */
  start(sandboxDir: string): void {
    if (this.running || process.platform !== 'linux') return;
    const python = findProgram('python3', sandboxDir, { folders: [...SYSTEM_PATH, '/run/current-system/sw/bin'] });
    if (!python) return;
    const args = ['-I', '-S', '-c', WORKSPACE_HELPER[`helper/${this.script}`] ?? ''];
    // In a group of its own, where a terminal's Ctrl-C does not reach it. It ends when its input does.
    const child = spawn(python, args, { cwd: '/', env: {}, stdio: ['pipe', 'pipe', 'ignore'], detached: true });
    const ended = new Promise((resolve) => child.on('error', resolve).on('exit', resolve));
    if (child.pid === undefined) return;
    child.stdin.on('error', () => undefined);
    child.unref();
    for (const pipe of [child.stdin, child.stdout]) if (pipe instanceof Socket) pipe.unref();
    this.running = { child, answers: createInterface(child.stdout)[Symbol.asyncIterator](), ended };
    void ended.then(() => this.running?.child === child && (this.running = undefined));
  }

  /** The answer is empty if the helper cannot run, and cut short if it died. Without a `sandboxDir`, none is started. */
  ask(question: string, sandboxDir?: string): Promise<string> {
    return this.inTurn(async () => {
      if (sandboxDir !== undefined) this.start(sandboxDir);
      if (!this.running) return '';
      const { child, answers, ended } = this.running;
      const timer = setTimeout(() => child.kill('SIGKILL'), this.answerMs);
      try {
        child.stdin?.write(`${question}\n`);
        const { value } = await answers.next();
        // The next question is then put to a new one.
        if (value === undefined) await ended;
        return value ?? '';
      } finally {
        clearTimeout(timer);
      }
    });
  }

  async stop(): Promise<void> {
    const { child, ended } = this.running ?? {};
    this.running = undefined;
    child?.ref();
    child?.kill('SIGKILL');
    await ended;
  }
}
