import { type ChildProcess, spawn } from 'node:child_process';
import fs from 'node:fs';
import type { Command } from './backend.js';
import { listStrayDescriptors } from './stray-descriptors.js';

type Stdio = (number | 'pipe' | 'ignore' | 'ipc')[];

/**
 * Starts a command with the cell's five descriptors. It gets a session of its own, so Ctrl-C is the host's to pass on.
 * One that did not start has no id, and emits `error`. execa would spend a fifth of a millisecond on each descriptor
 * number up to the last stray one.
 */
export function launch(command: Omit<Command, 'follow'>, stdio: Stdio): ChildProcess {
  const opened: number[] = [];
  try {
    for (const { path, flags } of command.files ?? []) opened.push(fs.openSync(path, flags));
    const all: Stdio = [...stdio, ...opened, ...(command.takeListener ? ['ipc' as const] : [])];
    // Node cannot close a descriptor in a new process, only put another in its place.
    const strays = listStrayDescriptors(all.length);
    if (strays.length > 0) opened.push(fs.openSync('/dev/null', 'r'));
    for (const fd of strays) all[fd] = opened.at(-1) as number;
    return spawn(command.file, [...(command.close?.(strays) ?? []), ...command.args], {
      cwd: '/',
      env: command.env,
      detached: true,
      stdio: Array.from(all, (each?: Stdio[number]) => each ?? 'ignore'),
    });
  } finally {
    for (const fd of opened) fs.closeSync(fd);
  }
}
