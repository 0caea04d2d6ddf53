import fs from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { isShortage } from '../base/errors.js';

/** Follows the descendants of one process through `/proc`, reading each new process once. */
export function followDescendants(root: number, mayHaveWrapped = false): () => number[] {
  let known = new Map<number, boolean>();
  let hasWrapped = mayHaveWrapped;
  return () => {
    // Ids count up, so until they start over nothing older than the root needs a look.
    hasWrapped ||= Number(readProc('/proc/loadavg')?.split(' ')[4] ?? 0) < root;
    const now = new Map([[root, true]]);
    // Undefined if an ancestor has just ended. The process has another parent by the next look.
    const isOurs = (pid: number | undefined): boolean | undefined => {
      if (pid === undefined) return undefined;
      if (pid <= 1 || (pid < root && !hasWrapped)) return false;
      const answer = now.get(pid) ?? known.get(pid) ?? isOurs(readStatus(`/proc/${pid}`)?.parent);
      if (answer !== undefined) now.set(pid, answer);
      return answer;
    };
    const found = listIds('/proc').filter((pid) => pid !== root && isOurs(pid));
    known = now;
    return found;
  };
}

export function listIds(proc: string): number[] {
  try {
    return fs.readdirSync(proc).map(Number).filter(Number.isInteger);
  } catch (error) {
    if (isShortage(error)) throw error;
    return [];
  }
}

/** Returns undefined once the process is gone. */
export function readProc(file: string): string | undefined {
  try {
    return fs.readFileSync(file, 'latin1');
  } catch (error) {
    if (isShortage(error)) throw error;
    return undefined;
  }
}

export function readStatus(folder: string): { isZombie: boolean; parent: number } | undefined {
  const text = readProc(`${folder}/stat`);
  // The name comes first and may hold anything.
  const [state, parent] = text?.slice(text.lastIndexOf(')') + 2).split(' ') ?? [];
  return state ? { isZombie: state === 'Z', parent: Number(parent) } : undefined;
}

export function killProcess(pid: number, signal: NodeJS.Signals = 'SIGKILL'): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has ended by itself.
  }
}

/** The first process of a PID namespace turns into a zombie only after all the others are gone. */
export async function waitUntilDead(pid: number): Promise<void> {
  while (mayBeAlive(pid)) await setTimeout(1);
}

function mayBeAlive(pid: number): boolean {
  try {
    return readStatus(`/proc/${pid}`)?.isZombie === false;
  } catch {
    // With no descriptor to spare, only its absence can be seen.
    return fs.existsSync(`/proc/${pid}`);
  }
}
