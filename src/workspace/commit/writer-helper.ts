import { type ChildProcess, spawn } from 'node:child_process';
import { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import pLimit from 'p-limit';
import type { Lifetime } from '../../base/lifetime.js';
import { findProgram, SYSTEM_PATH } from '../../files/find-program.js';
import { encodePath } from '../../files/paths.js';
import { WORKSPACE_HELPER } from '../../generated/workspace-helper.js';

const ANSWER_MS = 10_000;

/** The Python process that runs `helper/writers.py`. Starting it costs more than a warm call, so all share one. */
class WriterHelper {
  private readonly users = new WeakSet<Lifetime>();
  private userCount = 0;
  private readonly inTurn = pLimit(1);
  private running?: { child: ChildProcess; answers: AsyncIterator<string, undefined>; ended: Promise<unknown> };

  /** Once started, the helper stays until each lifetime that was named here has ended. */
  keepFor(lifetime: Lifetime): void {
    if (this.users.has(lifetime)) return;
    this.users.add(lifetime);
    this.userCount++;
    lifetime.onEnd(() => --this.userCount === 0 && this.stop());
  }

  /** It runs unconfined, so it takes only the system's own Python, and no file or variable of anyone's. */
  start(sandboxDir: string): void {
    if (this.running || process.platform !== 'linux') return;
    const python = findProgram('python3', sandboxDir, [...SYSTEM_PATH, '/run/current-system/sw/bin']);
    if (!python) return;
    const args = ['-I', '-S', '-c', WORKSPACE_HELPER['helper/writers.py'] ?? ''];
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

  /** One letter for each file, or none at all if the helper cannot run. */
  ask(files: string[], sandboxDir: string): Promise<string> {
    return this.inTurn(async () => {
      this.start(sandboxDir);
      if (!this.running) return '';
      const { child, answers } = this.running;
      const timer = setTimeout(() => child.kill('SIGKILL'), ANSWER_MS);
      try {
        child.stdin?.write(`${files.map((file) => Buffer.from(encodePath(file)).toString('hex')).join(' ')}\n`);
        return (await answers.next()).value ?? '';
      } finally {
        clearTimeout(timer);
      }
    });
  }

  private async stop(): Promise<void> {
    const { child, ended } = this.running ?? {};
    this.running = undefined;
    child?.ref();
    child?.kill('SIGKILL');
    await ended;
  }
}

export const writerHelper = new WriterHelper();
