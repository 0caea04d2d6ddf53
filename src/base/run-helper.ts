import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { isShortage } from './errors.js';

/**
 * Runs one of the small programs that set cells up. They are not confined, so by default they get nothing of the host's.
 * `failure` has what one that failed said on stderr, or else why it failed. Loading execa would be a third of the
 * core's import.
 */
export async function runHelper(
  file: string,
  args: string[],
  { cwd = '/', env = {} }: { cwd?: string; env?: NodeJS.ProcessEnv } = {},
): Promise<{ stdout: string; failure?: string }> {
  try {
    const running = promisify(execFile)(file, args, {
      cwd,
      env,
      timeout: 20_000,
      killSignal: 'SIGKILL',
      maxBuffer: 1e8,
    });
    running.child.stdin?.destroy();
    return await running;
  } catch (error) {
    if (isShortage(error)) throw error;
    const { stdout = '', stderr = '', message } = error as Error & { stdout?: string; stderr?: string };
    return { stdout, failure: stderr.trim() || message.trim() };
  }
}
