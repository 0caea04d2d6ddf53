import net from 'node:net';
import type { Child, Exit } from '../child.js';
import type { PassedListener } from '../doorway.js';
import { closeEnd, openEnd } from '../pipe-ends.js';
import { killProcess } from '../processes.js';
import type { Parent } from './parent.js';

const KILLED: Exit = { code: null, signal: 'SIGKILL' };

/** A supervisor that a parent has forked. It knows nothing of a call until it is sent its orders. */
export class ForkedChild implements Child {
  readonly exit: Promise<Exit>;
  hasEnded = false;
  readonly toRunner: net.Socket;
  readonly readers: [number, number, number];
  private readonly status: net.Socket;
  private markReleased?: () => void;
  readonly released = new Promise<void>((resolve) => (this.markReleased = resolve));

  private constructor(
    readonly pid: number,
    [stdout, stderr, jobs, reports, status]: [number, number, number, number, number],
    private readonly parent: Parent,
  ) {
    this.readers = [stdout, stderr, reports];
    this.toRunner = new net.Socket({ fd: jobs, readable: false, writable: true }).on('error', () => undefined).unref();
    this.status = new net.Socket({ fd: status, readable: true, writable: false }).on('error', () => undefined).unref();
    this.exit = new Promise((resolve) => {
      const end = (exit: Exit): void => {
        this.hasEnded = true;
        resolve(exit);
      };
      // The line is shorter than a pipe's atomic write, and no tool can reach this pipe.
      this.status.on('close', () => end(KILLED));
      this.status.on('data', (line: Buffer) => {
        const [code = 0, isAllDead, left = 0, cpuMs, peakBytes] = line.toString().split(' ').map(Number);
        const account = cpuMs === undefined ? undefined : { cpuMs, slackMs: 0, peakBytes: peakBytes || undefined };
        end({ code, signal: null, isAllDead: isAllDead === 1, processesLeft: left, account });
        this.status.destroy();
      });
    });
  }

  static async fork(parent: Parent, namespaces: number): Promise<ForkedChild> {
    const { pid, fds } = await parent.fork(namespaces);
    const opened: number[] = [];
    try {
      for (const [index, fd] of fds.entries())
        opened.push(await openEnd(`/proc/${pid}/fd/${fd}`, index === 2 ? 'O_WRONLY' : 'O_RDONLY'));
    } catch (error) {
      opened.forEach(closeEnd);
      killProcess(pid);
      parent.reap(pid);
      throw error;
    }
    return new ForkedChild(pid, opened as [number, number, number, number, number], parent);
  }

  expectListener(take: (listener: PassedListener) => void): void {
    this.parent.takers.set(this.pid, take);
  }

  /** Gives up the id, which until now names this process or its zombie. */
  release(): void {
    this.parent.reap(this.pid);
    this.markReleased?.();
  }

  keepHostAlive(keeps: boolean): void {
    this.status[keeps ? 'ref' : 'unref']();
  }

  /** For one that never got its orders. */
  async discard(): Promise<void> {
    if (!this.hasEnded) killProcess(this.pid);
    this.readers.forEach(closeEnd);
    this.toRunner.destroy();
    this.keepHostAlive(true);
    await this.exit;
    this.release();
  }
}
