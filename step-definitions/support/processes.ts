import fs from 'node:fs';
import { setTimeout } from 'node:timers/promises';

/**
 * The live processes that one scenario started: each names something inside its folder in its arguments, variables or
 * mounts. The folder's own name says nothing, since it is handed to any scenario's tool that may read /tmp.
 */
export function findProcesses(folder: string) {
  const pids = fs
    .readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid > 1 && pid !== process.pid);
  const ownMounts = read(process.pid, 'mountinfo');
  const name = folder.slice(folder.lastIndexOf('/'));
  const inside = new RegExp(`${name}/[^/]`);
  const files = ['cmdline', 'environ', ...(ownMounts.includes(name) ? [] : ['mountinfo'])];
  return pids
    .filter((pid) => files.some((file) => inside.test(read(pid, file))))
    .map((pid) => ({ pid, command: read(pid, 'cmdline').replaceAll('\0', ' ').trim() }))
    .filter(({ command }) => command !== '');
}

/** Whether a process has a seccomp filter that this one lacks. */
export function isConfined(pid: number) {
  const count = (id: number) => /^Seccomp_filters:\s*(\d+)/m.exec(read(id, 'status'))?.[1];
  return Number(count(pid)) > Number(count(process.pid));
}

export function read(pid: number, name: string) {
  try {
    return fs.readFileSync(`/proc/${pid}/${name}`, 'latin1');
  } catch {
    return '';
  }
}

export async function waitFor(isDone: () => unknown, mostMs = 30_000) {
  for (const deadline = Date.now() + mostMs; !(await isDone()); await setTimeout(10)) {
    if (Date.now() > deadline) throw new Error(`Still waiting after ${mostMs} ms for ${isDone}`);
  }
}
