import fs from 'node:fs';
import type { Options, ResultPromise } from 'execa';
import { execa } from '../tool/execa.js';
import type { Command } from './backend.js';
import { listStrayDescriptors } from './stray-descriptors.js';

type Stdio = (number | 'pipe' | 'ignore')[];

/** Starts a command with the cell's five descriptors. It gets a session of its own, so Ctrl-C is the host's to pass on. */
export function launch(command: Command, stdio: Stdio, options?: Options): ResultPromise {
  const opened: number[] = [];
  try {
    for (const { path, flags } of command.files ?? []) opened.push(fs.openSync(path, flags));
    const all: Stdio = [...stdio, ...opened];
    // Node cannot close a descriptor in a new process, only put another in its place.
    const strays = listStrayDescriptors(all.length);
    if (strays.length > 0) opened.push(fs.openSync('/dev/null', 'r'));
    for (const fd of strays) all[fd] = opened.at(-1) as number;
    return execa(command.file, [...(command.close?.(strays) ?? []), ...command.args], {
      cwd: '/',
      env: command.env,
      extendEnv: false,
      cleanup: false,
      detached: true,
      reject: false,
      buffer: false,
      stdio: Array.from(all, (each?: Stdio[number]) => each ?? 'ignore') as unknown as Options['stdio'],
      ...options,
    });
  } finally {
    for (const fd of opened) fs.closeSync(fd);
  }
}
