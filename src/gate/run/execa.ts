import type { ChildProcess } from 'node:child_process';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { execa as bareExeca } from 'execa';

/**
 * execa, for a host that may have no descriptor left. Node then gives the child no streams, execa trips over that
 * before it listens to the child, and the child's error would end the host. This one throws EMFILE.
 */
export const execa = ((...args: Parameters<typeof bareExeca>) => {
  let child: ChildProcess | undefined;
  const note = (message: unknown): void => void ({ process: child } = message as { process: ChildProcess });
  subscribe('child_process', note);
  try {
    return bareExeca(...args);
  } catch (cause) {
    if (!child || child.pid !== undefined) throw cause;
    child.on('error', () => undefined);
    throw Object.assign(new Error(`EMFILE: too many open files, spawn '${child.spawnfile}'`), { code: 'EMFILE' });
  } finally {
    unsubscribe('child_process', note);
  }
}) as unknown as typeof bareExeca;
