import fs from 'node:fs';
import { hasCode } from '../base/errors.js';
import { encodePath, parentOf } from './paths.js';

/**
 * A tool can leave files and folders with mode 000, which shuts out a host that is not root. If `action` is refused,
 * this opens up what the host's user owns on the way to `files`, tries once more, and puts the modes back.
 */
export function withAccess<T>(files: string[], action: () => T): T {
  try {
    return action();
  } catch (error) {
    if (!hasCode(error, 'EACCES')) throw error;
  }
  const opened: { step: string | Buffer; mode: number }[] = [];
  try {
    for (const file of files) {
      for (const step of stepsTo(file)) {
        const stats = fs.lstatSync(step, { throwIfNoEntry: false });
        if (!stats || stats.uid !== process.geteuid?.()) continue;
        const needed = stats.isDirectory() ? 0o700 : stats.isFile() ? 0o400 : 0;
        if ((stats.mode & needed) === needed) continue;
        fs.chmodSync(step, stats.mode | needed);
        opened.unshift({ step, mode: stats.mode });
      }
    }
    return action();
  } finally {
    for (const { step, mode } of opened) if (fs.existsSync(step)) fs.chmodSync(step, mode);
  }
}

/** Like `withAccess`, for an action that changes the entries of the folders that hold `files`. */
export function withParentAccess<T>(files: string[], action: () => T): T {
  return withAccess(files.map(parentOf), action);
}

function stepsTo(file: string): (string | Buffer)[] {
  const names = file.split('/');
  const steps = names.slice(1).map((_, index) => encodePath(names.slice(0, index + 2).join('/')));
  // An overlay is reached through /proc/self/fd/N, whose modes are the kernel's.
  return file.startsWith('/proc/self/fd/') ? steps.slice(4) : steps;
}
