import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { describeExit } from './describe-exit.js';
import { isShortage } from './errors.js';

const TIMEOUT_MS = 20_000;

/**
 * Runs one of the small programs that set cells up. They are not confined, so by default they get nothing of the host's.
 * `failure` has what one that failed said on stderr, or else how it ended. Loading execa would be a third of the core's
 * import, and `execFile` puts a socket on stdin, for which Bash runs the user's `.bashrc`.
 */
export async function runHelper(
  file: string,
  args: string[],
  { cwd = '/', env = {} }: { cwd?: string; env?: NodeJS.ProcessEnv } = {},
): Promise<{ stdout: string; stderr: string; failure?: string }> {
  let timer: NodeJS.Timeout | undefined;
  try {
    const child = spawn(file, args, { cwd, env, stdio: ['ignore', 'pipe', 'pipe'] });
    await once(child, 'spawn');
    timer = setTimeout(() => child.kill('SIGKILL'), TIMEOUT_MS);
    const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
    if (child.exitCode === 0) return { stdout, stderr };
    const failure = child.killed
      ? `it timed out after ${TIMEOUT_MS / 1000} s`
      : stderr.trim() || describeExit(child.exitCode, child.signalCode);
    return { stdout, stderr, failure };
  } catch (error) {
    if (isShortage(error)) throw error;
    return { stdout: '', stderr: '', failure: (error as Error).message };
  } finally {
    clearTimeout(timer);
  }
}
