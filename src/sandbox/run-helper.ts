import type { Result } from 'execa';
import { isShortage } from '../base/errors.js';
import { execa } from '../base/execa.js';

// Without `env`, execa passes the host's variables on even when `extendEnv` is false.
const OPTIONS = {
  cwd: '/' as string,
  env: {},
  extendEnv: false,
  cleanup: false,
  reject: false,
  timeout: 20_000,
} as const;

/** Runs one of the small programs that set cells up. They are not confined, so they get nothing of the host's. */
export async function runHelper(file: string, args: string[], cwd = '/'): Promise<Result<typeof OPTIONS>> {
  const result = await execa(file, args, { ...OPTIONS, cwd });
  if (isShortage(result)) throw result.cause;
  return result;
}
