import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { getSystemErrorName } from 'node:util';
import { describeExit } from '../../base/describe-exit.js';
import { type PassedListener, receiveListeners } from '../doorway.js';
import { launch } from '../launch.js';

const ANSWER_MS = 60_000;
const REAP_MS = 50;

/** What a parent says of itself once it is up. */
export interface ParentFacts {
  abi: number;
  canRelay: boolean;
  /** Where its imports look. */
  folders?: string[];
  /** Those that its packages read as they loaded. */
  variables?: string[];
}

/** A new supervisor, with its descriptors of the pipes for stdout, stderr, jobs, reports and its own status. */
export interface Forked {
  pid: number;
  fds: number[];
}

/** One running `python/main.py`, whose `serve.py` describes the requests. It keeps the host alive only while a fork is due. */
export class Parent {
  readonly ready: Promise<ParentFacts>;
  readonly ended: Promise<unknown>;
  isAlive = true;
  /** Who waits for the listener that a fork makes, by the fork's id. */
  readonly takers = new Map<unknown, (listener: PassedListener) => void>();
  private readonly child: ChildProcess;
  private readonly control?: Socket;
  private readonly waiting: { resolve(answer: unknown): void; reject(error: Error): void }[] = [];
  private failure?: Error;
  private unsent = '';
  private reaping?: NodeJS.Timeout;

  constructor(file: string, args: string[], env: Record<string, string>) {
    const child = (this.child = launch({ file, args, env }, ['ignore', 'pipe', 'pipe', 'pipe', 'ipc']));
    let said = '';
    // A child whose IPC channel the host has closed never emits `close`.
    const saidAll = new Promise((resolve) => child.stderr?.once('close', resolve));
    this.ended = Promise.all([once(child, 'exit'), saidAll]).then(
      () => {
        const problem = said.trim().split('\n').at(-1) || describeExit(child.exitCode, child.signalCode);
        // One that an outsider ended has shown nothing about the next.
        const wasKilled = !child.killed && ['SIGKILL', 'SIGTERM'].includes(child.signalCode ?? '');
        this.fail(Object.assign(new Error(problem), wasKilled && { code: 'killed' }));
      },
      (error: unknown) => this.fail(error as Error),
    );
    if (child.pid !== undefined) {
      const [, stdout, stderr, control] = child.stdio as unknown as [null, Socket, Socket, Socket];
      stdout.resume().unref();
      stderr.on('data', (chunk: Buffer) => (said = (said + chunk.toString()).slice(-1000))).unref();
      this.control = control.unref();
      createInterface(control)
        .on('line', (line) => this.take(line))
        .on('error', () => undefined);
      // A fork that still waits for its orders holds these open.
      const hangUp = (): void => {
        for (const stream of child.stdio) stream?.destroy();
        if (child.connected) child.disconnect();
      };
      child.on('exit', () => setImmediate(hangUp));
      receiveListeners(child, (pid, listener) => (this.takers.get(pid) ?? (() => listener.close()))(listener));
    }
    this.ready = this.expect() as Promise<ParentFacts>;
    child.unref();
    this.ready.catch(() => undefined);
  }

  async fork(namespaces: number): Promise<Forked> {
    this.child.ref();
    this.send(`fork ${namespaces}\n`);
    const answer = (await this.expect()) as Forked | { errno: number; problem: string };
    if ('pid' in answer) return answer;
    // The kernel's word for too many namespaces would pass for a full disk.
    const code = getSystemErrorName(-answer.errno).replace('ENOSPC', 'EUSERS');
    throw Object.assign(new Error(answer.problem), { code });
  }

  /** Under load this goes with the next request, which saves the parent a waking. */
  reap(pid: number): void {
    this.takers.delete(pid);
    this.unsent += `reap ${pid}\n`;
    this.reaping ??= setTimeout(() => this.send(''), REAP_MS).unref();
  }

  /** It ends once its forks have. */
  async close(): Promise<void> {
    this.isAlive = false;
    this.child.ref();
    if (this.waiting.length > 0) this.child.kill('SIGKILL');
    this.control?.destroy();
    await this.ended;
  }

  private send(request: string): void {
    clearTimeout(this.reaping);
    if (this.isAlive) this.control?.write(this.unsent + request);
    [this.unsent, this.reaping] = ['', undefined];
  }

  private expect(): Promise<unknown> {
    if (this.failure) return Promise.reject(this.failure);
    const timer = setTimeout(() => this.child.kill('SIGKILL'), ANSWER_MS).unref();
    return new Promise((resolve, reject) => this.waiting.push({ resolve, reject })).finally(() => clearTimeout(timer));
  }

  private take(line: string): void {
    try {
      this.waiting[0]?.resolve(JSON.parse(line));
    } catch {
      this.child.kill('SIGKILL'); // A preload has written to the channel.
      return;
    }
    this.waiting.shift();
    if (this.waiting.length === 0 && this.isAlive) this.child.unref();
  }

  private fail(error: Error): void {
    this.isAlive = false;
    this.failure = error;
    for (const each of this.waiting.splice(0)) each.reject(error);
  }
}
