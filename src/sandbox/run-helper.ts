import { execa, type Result } from 'execa';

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
export function runHelper(file: string, args: string[], cwd = '/'): Promise<Result<typeof OPTIONS>> {
  return execa(file, args, { ...OPTIONS, cwd });
}
