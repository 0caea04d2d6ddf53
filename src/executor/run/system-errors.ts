import { resolve } from 'node:path';

/** A system call that failed, with each path as the tool wrote it and as it resolves. */
export interface FailedCall {
  errno: string;
  paths: [given: string, real: string][];
}

const PHRASES: [RegExp, string][] = [
  [/read-only file system/i, 'EROFS'],
  [/file too large|file size limit exceeded/i, 'EFBIG'],
  [/network is unreachable|couldn't connect to server|failed to connect to/i, 'ENETUNREACH'],
  [/failure in name resolution|could not resolve host|name or service not known|\bEAI_AGAIN\b/i, 'ENOTFOUND'],
  [/connection refused|\bECONNREFUSED\b/i, 'ECONNREFUSED'],
  [/permission denied/i, 'EACCES'],
  [/operation not permitted/i, 'EPERM'],
  [/no such file or directory|directory nonexistent/i, 'ENOENT'],
  [/cross-device link/i, 'EXDEV'],
];
const LAST_LINES = 3;

/** A shell or a child process has no other way to say what failed than the last lines of its stderr. */
export function readFailedCall(stderr: string, workingDir: string): FailedCall | undefined {
  for (const line of stderr.trim().split('\n').slice(-LAST_LINES).reverse()) {
    for (const [phrase, errno] of PHRASES) {
      const at = line.search(phrase);
      if (at < 0) continue;
      const quoted = [...line.matchAll(/(?<!\w)['‘"]([^'’"]+)['’"]/g)].at(-1)?.[1];
      const path =
        quoted ??
        line
          .slice(0, at)
          .split(': ')
          .slice(1, -1)
          .at(-1)
          ?.replace(/^cannot (create|open) /, '');
      return { errno, paths: path ? [[path, resolve(workingDir, path)]] : [] };
    }
  }
  return undefined;
}
